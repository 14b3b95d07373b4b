#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gds verify` and `gds bench` on real files, with stand-in cuFile and CUDA libraries. It proves our
# logic, and nothing about a GPU.

# shellcheck disable=SC2016 # the inner shell expands these
load storage

listing() {
	find "$BATS_TEST_TMPDIR" -path "$R" -prune -o ! -name 'separate-stderr*' -print | sort
}

# gds WORD...: in the directory d, which must be left as it was.
gds() {
	local before
	mkdir -p "$BATS_TEST_TMPDIR/d"
	dd if=/dev/zero of="$R/direct" bs=4k count=1 oflag=direct status=none || skip "no O_DIRECT in $BATS_TEST_TMPDIR"
	before=$(listing)
	CUFILE_ENV_PATH_JSON=$R/etc/cufile.json inside 'LD_LIBRARY_PATH=$0:$LD_LIBRARY_PATH gdrctl gds "$@"' \
		"$BUILD/tests/cufile" "$@"
	[ "$(listing)" = "$before" ] || mismatch "files were left behind"
	[ ! -e "$R/proc/driver/nvidia-fs/stats" ] || sed -i 's/MiB=[0-9]*/MiB=0/; s/Process: 1$/Process: 0/' "$R/proc/driver/nvidia-fs/stats"
}

came_out() {
	json '[.results[] | "\(.result):\(.route)"] | join(" ")' "$*"
}

existing() {
	mkdir "$BATS_TEST_TMPDIR/d"
	FILE=$BATS_TEST_TMPDIR/d/file
	head -c $((3 << 20 | 100)) /dev/urandom >"$FILE"
	cp "$FILE" "$R/copy"
}

@test "verify compares both directions, and confirms nvidia-fs from its counters" {
	settings '"properties": { "allow_compat_mode": true, "force_compat_mode": true, "io_batchsize": 64 } // note
		'
	MOCK_CUFILE_SEEN=$R/seen gds verify d -s 20M -d 1 --json
	exits 0
	came_out pass:nvidia-fs pass:nvidia-fs
	json '[.device, .results[].verified_bytes]' '["0001:03:00.0",20971520,20971520]'
	finding gds.compat-forced .severity fail
	output=$(<"$R/seen")
	json .properties '{"allow_compat_mode":false,"force_compat_mode":false,"io_batchsize":64}'
	gds verify -f d/new
	says 'd/new does not exist, so a temporary file'
	says 'read pass 16 MiB verified; the data went directly, through nvidia-fs'
}

@test "a silent fallback to the CPU is caught by the driver's or the library's counters" {
	MOCK_CUFILE_FAULT=fallback gds verify d --json
	exits 1
	came_out fail:cpu fail:cpu
	says 'nvidia-fs counted 0 of the 16 MiB'
	without_nvidia_fs
	MOCK_CUFILE_FAULT=fallback gds verify d --json
	came_out fail:cpu fail:cpu
	settings '"properties": { "use_pci_p2pdma": true }'
	MOCK_CUFILE_STATS=1 MOCK_CUFILE_FAULT=fallback gds verify d --json
	came_out fail:cpu fail:cpu
	says 'and 1 POSIX requests'
}

@test "a route that no counter confirms is not a pass" {
	put proc/driver/nvidia-fs/stats 'Active Process: 2' 'Reads : readMiB=0' 'Writes : writeMiB=0'
	gds verify d --json
	came_out unconfirmed:unknown unconfirmed:unknown
	says 'other processes'
	put proc/driver/nvidia-fs/stats 'IO stats: Disabled'
	MOCK_CUFILE_FAULT=fallback gds verify d --json
	exits 3
	came_out unconfirmed:unknown unconfirmed:unknown
	says rw_stats_enabled
	p2pdma_node
	MOCK_CUFILE_P2PDMA=1 gds verify d --json
	came_out unconfirmed:unknown unconfirmed:unknown
	MOCK_CUFILE_STATS=1 MOCK_CUFILE_P2PDMA=1 gds verify d --json
	exits 0
	came_out pass:p2pdma pass:p2pdma
}

@test "corrupt data, no data, a short read, a full disk, a refusal and a hang each fail" {
	local case limit=60
	for case in 'corrupt-read/0/offset 1048575: bit 2 is flipped' 'corrupt-write/1/offset 1048575' \
		'idle/0/the buffer is unchanged' 'short/0/short: 1048064 of 1048576' 'full/1/No space left' \
		"refuse/0/IO_NOT_SUPPORTED (5008); cuFile's log says: the stand-in refuses" \
		'hang/0/did not respond within 1 s'; do
		[[ $case != hang/* ]] || limit=1
		MOCK_CUFILE_FAULT=${case%%/*} gds verify d -s 1M --timeout $limit --json
		exits 1
		json ".results[$(cut -d/ -f2 <<<"$case")].result" fail
		says "${case##*/}"
	done
}

@test "a disk without room is refused before it is filled" {
	gds bench -D d -x 1 -w 500 -s 60000G --json
	exits 1
	says 'more than 90%'
}

@test "an existing file is only read, unless --overwrite is given" {
	existing
	gds verify -f d/file --json
	came_out pass:nvidia-fs pass:nvidia-fs
	json '.results[0].verified_bytes' 3145728
	says 'only read'
	MOCK_CUFILE_FAULT=idle gds verify d/file
	exits 1
	gds bench -f d/file -w 2 -V --overwrite
	says 'Verified 3 MiB'
	gds bench -f d/file -I 1
	exits 2
	says --overwrite
	gds verify d/file -s 4M
	exits 2
	cmp "$FILE" "$R/copy"
	gds verify d/file -s 1M --overwrite
	exits 0
	run ! cmp -s "$FILE" "$R/copy"
	cmp -i 1M "$FILE" "$R/copy"
}

@test "a sparse file's holes count neither as a direct read nor as allocated space" {
	mkdir "$BATS_TEST_TMPDIR/d"
	truncate -s 8T "$BATS_TEST_TMPDIR/d/holes"
	MOCK_CUFILE_STATS=1 gds verify d/holes --json
	came_out unconfirmed:unknown pass:nvidia-fs
	gds bench -f d/holes -x 1 -I 1 --overwrite
	says 'more than 90%'
	gds verify d --p2pmem 0000:05:00.0
	says 'not tried: --p2pmem needs'
}

@test "Ctrl-C and SIGKILL leave no file behind" {
	mkdir "$BATS_TEST_TMPDIR/d"
	local signal
	for signal in INT KILL; do
		run timeout -s $signal 1 "$GDRCTL" gds bench -D "$BATS_TEST_TMPDIR/d" -x 1 -w 2 -s 1M -T 60
		[ "$status" -ge 124 ]
	done
	# While cuFile starts, the files still have their names.
	put ./slow.c 'int pause(void); __attribute__((constructor)) static void wait(void) { pause(); }'
	cc -shared -fPIC -o "$R/libcufile.so.0" "$R/slow.c"
	inside 'LD_LIBRARY_PATH=$0:$LD_LIBRARY_PATH timeout --foreground -s INT 60 gdrctl gds verify d &
		until compgen -G "d/.gdrctl-*"; do sleep 0.05; done; kill -INT $!; wait' "$R"
	says d/.gdrctl-
	[ -z "$(ls -A "$BATS_TEST_TMPDIR/d")" ]
}

@test "without cuFile, or with every GPU busy, verify skips" {
	mkdir "$BATS_TEST_TMPDIR/d"
	live gds verify d --json
	exits 3
	came_out skip:unknown skip:unknown
	says libcufile.so.0
	live gds bench -D d -s 1M --compare --json
	exits 3
	came_out skip:unknown pass:cpu pass:cpu
	rm "$R/sys/bus/pci/devices/0001:03:00.0"
	make_busy_wrapper
	inside '"$0" gds verify d' "$R/busy"
	says 'every GPU is in use'
}

@test "bench prints gdsio's line for each type, and verifies" {
	local type names=(READ WRITE RANDREAD RANDWRITE)
	for type in 0 1 2 3; do
		gds bench -D d -d 0 -w 3 -s 1280K -i 256K -x 0 -I $type -V
		exits 0
		[[ ${lines[0]} =~ ^IoType:\ ${names[type]}\ XferType:\ GPUD\ Threads:\ 3\ DataSetSize:\ 3840/3840\(KiB\)\ IOSize:\ 256\(KiB\)\ Throughput:\ [0-9.]+\ GiB/sec,\ Avg_Latency:\ [0-9.]+\ usecs\ ops:\ 15\ total_time\ [0-9.]+\ secs$ ]]
		says 'Verified 3.'
	done
	gds bench -f d/new -w 3 -s 1M -i 256K -x 1 -T 2 --json
	json '.results[0] | [.transfer, .operations > 12, .elapsed_s >= 2]' '["CPUONLY",true,true]'
	MOCK_CUFILE_FAULT=corrupt-write gds bench -D d -s 2M -I 3 -V
	exits 1
	MOCK_CUFILE_FAULT=fallback gds bench -D d -s 2M
	exits 1
	never_says Throughput
}

@test "bench --compare shows the three transfer types side by side" {
	MOCK_CUDA_LOG=$R/calls gds bench -D d -w 2 -s 2M --compare -V --json
	came_out pass:nvidia-fs pass:cpu pass:cpu
	json '[.results[] | [.transfer, .verified_bytes, .cpu_us_per_io > 0]]' \
		'[["GPUD",4194304,true],["CPUONLY",4194304,true],["CPU_GPU",4194304,true]]'
	[ "$(grep -c HostRegister "$R/calls")" = 2 ]
	# The constructed drive, on a Gen4 x4 link, stands in for the one that the test runs on.
	link "$(block_dir nvme0n1)" "sys/dev/block/$(findmnt -no MAJ:MIN -T "$R" | tr -d ' ')"
	set_link 0000:05:00.0 4 4
	put sys/bus/pci/devices/0000:05:00.0/current_link_width 4
	put sys/bus/pci/devices/0000:05:00.0/current_link_speed '16.0 GT/s PCIe'
	gds bench -D d -s 2M --compare
	says 'TRANSFER GiB/s PCIE CEILING LATENCY us CPU us/IO CPU % ROUTE GPUD: direct'
	[ "$(stat -c %Hd "$R")" = 0 ] || [[ $(flat_output) =~ GPUD:\ direct\ [0-9.]+\ 6\.7\  ]] || mismatch "no ceiling of 6.7"
}

@test "bad usage exits with 2" {
	local words
	for words in verify 'verify nowhere' 'verify d -s 5000' 'verify d -d 7' 'verify /dev/null' 'verify d --p2pmem x' \
		bench 'bench -D d -x 5' 'bench -D d -i 1000' 'bench -f d/x -w 4 -s 1M' 'bench -f no/x' 'bench -D d -x 1 --compare'; do
		# shellcheck disable=SC2086 # the words split
		gds $words
		exits 2
	done
}
