#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# docs/schema, and the check that tests/run makes with it at the end of a suite.

load node
SCHEMAS=$TOP/docs/schema

# validate FILTER: checks what the jq filter makes of $output.
validate() {
	jq "$1" <<<"$output" >"$BATS_TEST_TMPDIR/edited"
	run "$TOP/tests/validate" "$BATS_TEST_TMPDIR/edited"
}

@test "every command has a schema" {
	local names name
	names=$(command_names | tr ' ' -)
	[[ $names == why*status*peermem-trace* ]]
	for name in ${names/rxe/rxe-add rxe-del}; do
		[ -s "$SCHEMAS/$name.json" ] || mismatch "there is no docs/schema/$name.json"
	done
}

@test "the files are JSON Schema, and their references resolve" {
	/usr/bin/python3 - "$SCHEMAS"/*.json <<-'EOF'
		import json, pathlib, re, sys
		from jsonschema import Draft202012Validator, RefResolver
		for path in map(pathlib.Path, sys.argv[1:]):
		    schema = json.loads(path.read_text())
		    Draft202012Validator.check_schema(schema)
		    resolver = RefResolver(path.as_uri(), schema)
		    for ref in re.findall(r'"\$ref": "(.*?)"', path.read_text()):
		        resolver.resolve(ref)
	EOF
}

@test "a wrong type, a missing key, an unknown key and a wrong word are each caught" {
	diagnose
	validate '., (.devices[0].ports[0].port = "1"), del(.gpus[1].pci), (.system.later = 1), (.later = 1),
		(.verdict.rdma = "fine"), (.gpus[0].pci = "03:00.0"), del(.silenced), del(.schema)'
	exits 1
	says "status.json: \$.devices[0].ports[0].port: '1' is not of type 'integer'"
	says "status.json: \$.gpus[1]: 'pci' is a required property"
	says "status.json: \$.system: unknown key 'later'"
	says "status.json: \$: unknown key 'later'"
	says "status.json: \$.verdict.rdma: 'fine' is not one of"
	says "status.json: \$.gpus[0].pci: '03:00.0' does not match"
	says "status.json: \$: 'silenced' is a required property"
	says "'schema' is missing"
	[ "${#lines[@]}" = 8 ] || mismatch "the unedited output should pass"
}

@test "each line of a stream is checked, also in an array" {
	run jq -n '{schema: 1, time: "2026-01-02T03:04:05.000006Z", event: "port-down", device: "rxe0"}'
	validate '., [., .port = "1"]'
	exits 1
	says "events.json: \$.port: '1' is not of type 'integer'"
	[ "${#lines[@]}" = 1 ]
}

@test "the published files let a later release add keys" {
	diagnose
	jq '(.. | objects).later = 1' <<<"$output" >"$BATS_TEST_TMPDIR/later.json"
	/usr/bin/jsonschema --base-uri "file://$SCHEMAS/" -i "$BATS_TEST_TMPDIR/later.json" "$SCHEMAS/status.json"
	run grep -E '(additional|unevaluated)Properties": *false|propertyNames' "$SCHEMAS"/*.json
	exits 1
}

@test "tests/run fails a suite whose tests pass on JSON that does not match the schema" {
	local top=$BATS_TEST_TMPDIR/top
	mkdir -p "$top"/{docs,tests/cli}
	cp -r "$SCHEMAS" "$top/docs"
	cp "$TOP"/tests/{run,totals,validate,helpers.bash} "$top/tests"
	printf '%s\n' 'load ../helpers' "@test one { output='{\"schema\": 1, \"removed\": 0}'; json .removed 0; }" \
		>"$top/tests/cli/one.bats"
	run env -i PATH="${PATH#"$BATS_LIBEXEC:"}" "$top/tests/run" cli
	exits 1
	says "not ok - the JSON of cli/one fits docs/schema # one.bats-1: rxe-del.json: \$.removed: 0 is not of type"
	says '1 passed, 1 failed'
}

@test "make install installs the schemas" {
	make -s -C "$TOP" install DESTDIR="$BATS_TEST_TMPDIR/stage" PREFIX=/usr
	diff -r "$SCHEMAS" "$BATS_TEST_TMPDIR/stage/usr/share/gdr/schema"
}
