#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Tracing and conformance, on NVIDIA's own nvidia-peermem and on faulty clients. The NIC, the
# peer-memory core and the GPU driver are the lab's. The tests share one guest and run in order.
# shellcheck disable=SC2016 # the guest expands its commands

load guest

setup_file() {
	boot main dma
	guest 'gpudirect_up 0000:04:00.0; load gdr'
}

# JSON lines become one array.
gather() {
	output=$(jq -cs . <<<"$output")
}

no_probes() {
	guest 'cat /sys/kernel/debug/kprobes/list >/tmp/probes; test ! -s /tmp/probes'
}

peermem_reason() {
	json "[.results[] | select(.memory == \"peermem\")][0].reason | contains(\"$1\")" true
}

cases() {
	json "[.cases[] | select(.result != \"pass\") | \"\(.case):\(.result)\"] | join(\" \")" "$*"
}

OWN=$(printf -- '--callback %s=peer_client:own_%s ' acquire{,} get_pages{,} dma_map{,} dma_unmap{,} put_pages{,} release{,})

@test "test --trace reports that no peer-memory client is registered" {
	run guest 'DMABUF_VERB= on_gpu test -s 64K --trace --json'
	exits 1
	peermem_reason 'no peer-memory client is registered'
	no_probes
}

@test "a registration is shown callback by callback" {
	run --separate-stderr guest 'load nvidia-peermem; gdrctl peermem trace --json -- register 1'
	exits 0
	gather
	json '[.[:-1][] | "\(.event) \(.result) \(.registration)"] | join(", ")' \
		'acquire 1 1, get_pages 0 1, dma_map 0 1, dma_unmap 0 1, put_pages 0 1, release 0 1'
	json '.[2] | [.process, .address, .size_bytes, .nic, .module, .duration_ns > 0]' \
		'["register","0x600000000000",65536,"0000:04:00.0","nvidia_peermem",true]'
	json '.[-1] | [.attempts, .registered, .failures, .held, .missed, .latency.dma_map.calls]' '[1,1,{},[],0,1]'
}

@test "the trace shows the errno that acquire hides, and counts two declining clients as one failure" {
	run guest 'set_parameter nvidia pin_error 524; gdrctl peermem trace -- register 1'
	exits 1
	says '#1 acquire 0x600000000000 64 KiB: declined'
	says 'acquire: the GPU driver refused the range, ENOTSUPP'
	says '1 attempt: 0 registered'
	says '1 failed: the GPU driver refused the range'
}

@test "test passes through the real client, and test --trace shows which step failed" {
	export TEST='DMABUF_VERB= on_gpu test -s 128K --json'
	run guest "$TEST"
	finding gpu.no-registration '.fix | contains("gdrctl test --trace")' true
	run guest "$TEST --trace"
	peermem_reason 'acquire: the GPU driver refused the range, ENOTSUPP'
	run guest "set_parameter nvidia pin_error 0; set_parameter nvidia bar1_bytes 200000; $TEST --trace"
	peermem_reason 'acquire: BAR1 is full'
	run guest "set_parameter nvidia bar1_bytes 99999999; set_parameter nvidia map_error 95; $TEST --trace"
	peermem_reason 'dma_map: the DMA mapping for this NIC failed (0000:04:00.0), EOPNOTSUPP'
	run guest "set_parameter nvidia map_error 0; $TEST"
	json '[.results[] | select(.memory == "peermem") | .result]' '["pass","pass","pass"]'
	json .verified.gpudirect true
}

@test "two tracers and peermem status count the same across a client reload, even if one tracer lags" {
	run guest 'follow one gdrctl peermem trace --json; follow two gdrctl peermem trace --json
		kill -STOP "$(</tmp/two.pid)"; register 2 >/dev/null; rmmod nvidia_peermem; load nvidia-peermem
		kill -CONT "$(</tmp/two.pid)"; register hold /tmp/let-go & eventually grep -q "dma_map.*registration.:3" /tmp/one
		gdrctl peermem status --json; finish one >/dev/null'
	exits 0
	json '.peermem.details[0] | [.name, .counted_by, .live, .live_bytes, .total, .failures]' '["nv_mem","trace",1,65536,3,0]'
	run guest 'tail -n 1 /tmp/one'
	json '[.registered, (.held[] | .registration, .process)]' '[3,3,"register"]'
	run guest 'touch /tmp/let-go; eventually grep -q "release.*registration.:3" /tmp/two; finish two'
	gather
	json '.[-1] | [.registered, .held]' '[3,[]]'
	# The callbacks that the client registers may be probed a moment before the rest.
	json '[.[] | select(.event == "probes") | .callbacks | length] | [first, last]' '[0,7]'
	no_probes
}

@test "concurrent callbacks beyond the probes' capacity are counted as missed" {
	run --separate-stderr guest 'follow many gdrctl peermem trace --summary --json; set_parameter nvidia stall 1
		register 1 140 >/dev/null & eventually grep -qx 140 /sys/module/nvidia/parameters/stalled
		set_parameter nvidia stall 0; wait $!; finish many'
	exits 3
	json '[.missed >= 12, .registered < 140]' '[true,true]'
}

@test "the tracer can be killed and gdr.ko unloaded while a traced callback sleeps" {
	guest 'follow doomed gdrctl peermem trace; set_parameter nvidia stall 1
		register 1 >/dev/null & sleeper=$!; eventually grep -qx 1 /sys/module/nvidia/parameters/stalled
		finish doomed KILL || true; rmmod gdr; set_parameter nvidia stall 0; wait $sleeper; load gdr'
	no_probes
}

@test "tracing and mapping need CAP_SYS_ADMIN" {
	run guest 'setpriv --bounding-set -sys_admin gdrctl peermem trace --duration 1'
	exits 3
	says 'needs CAP_SYS_ADMIN'
	run guest 'unshare -Ur gdrctl peermem trace --duration 1'
	exits 3
	says 'needs CAP_SYS_ADMIN'
}

@test "status counts an invalidation once" {
	run guest 'follow counting gdrctl peermem trace --summary; on_gpu peermem test --case freed >/dev/null
		gdrctl peermem status --json; finish counting >/dev/null'
	json '.peermem.details[0] | [.total, .live, .invalidations]' '[1,0,1]'
}

@test "NVIDIA's invalidating client passes every case" {
	run guest 'set_parameter nvidia bar1_bytes 67200000; on_gpu peermem test --exhaust-bar1 --json'
	exits 0
	cases ''
	json '.cases[] | select(.case == "freed") | .reason' 'the client invalidated the region'
	json '[(.cases | length), .modules, (.latency | length), .largest_bytes]' '[12,["nvidia_peermem"],4,67108864]'
}

@test "NVIDIA's persistent client passes" {
	run guest 'set_parameter peer_api persistent_only 1; on_gpu peermem test --junit'
	guest 'set_parameter peer_api persistent_only 0'
	exits 0
	says 'tests="12" failures="0" errors="0" skipped="1"'
	says 'the client uses persistent pins'
}

@test "without regs_get_kernel_argument(), as on RHEL 8, arguments in registers and on the stack are read" {
	only_on 6.12
	run --separate-stderr guest 'rmmod gdr; load without-kernel_argument/gdr; gdrctl peermem trace --json -- register 1'
	exits 0
	gather
	json '[.[:-1][] | "\(.event) \(.registration)"] | join(", ")' \
		'acquire 1, get_pages 1, dma_map 1, dma_unmap 1, put_pages 1, release 1'
	json '.[2] | [.address, .size_bytes, .nic]' '["0x600000000000",65536,"0000:04:00.0"]'
	# Only get_pages' seventh argument ties an invalidation to its registration.
	run guest 'on_gpu peermem test --case freed --json'
	guest 'rmmod gdr; load gdr'
	exits 0
	json '.cases[0].reason' 'the client invalidated the region'
}

@test "with kprobes disabled, peermem test reports unknown instead of pass" {
	run guest 'echo 0 >/sys/kernel/debug/kprobes/enabled; on_gpu peermem test --case tiny --json'
	guest 'echo 1 >/sys/kernel/debug/kprobes/enabled; rmmod nvidia_peermem'
	exits 3
	cases tiny:unknown
}

@test "a developer's client is traced when it registers during the trace" {
	run --separate-stderr guest 'gdrctl peermem trace --json -- bash -c "insmod /gdr/build/lab/$KERNEL/peer_client.ko
		register 1; gdrctl peermem status --json >/tmp/status"'
	exits 0
	gather
	json '[.[].event] | join(" ")' 'probes acquire get_pages dma_map dma_unmap put_pages release summary'
	run guest 'cat /tmp/status'
	json '.peermem.details[] | [.name, .version, .module, .invalidates, .total]' '["homemade","0.3","peer_client",true,1]'
}

@test "a client that registered before the trace is found, or else has its callbacks named with --callback" {
	run guest 'on_gpu peermem test --case freed --json'
	exits 0
	run guest 'echo 2 >/proc/sys/kernel/kptr_restrict; on_gpu peermem test --case freed --json'
	exits 3
	says 'with --callback'
	run guest "on_gpu peermem test --case freed --case killed --json $OWN"
	exits 0
	guest 'echo 0 >/proc/sys/kernel/kptr_restrict'
	run guest 'gdrctl peermem trace --callback acquire=peer_client:misspelt'
	exits 2
	says 'peer_client has no such function'
}

@test "a client that leaks a pin is caught" {
	run guest "rmmod peer_client; load peer_client fault=leak; on_gpu peermem test --case unaligned --case killed --json $OWN"
	exits 1
	cases unaligned:fail killed:fail
	json '.cases[0].reason' '2 pins leaked in the GPU driver'
}

@test "a client that fails the mapping is caught" {
	run guest "rmmod peer_client; load peer_client fault=map; on_gpu peermem test $OWN"
	exits 1
	says 'dma_map: the DMA mapping for this NIC failed (0000:04:00.0), EIO'
}

@test "a client that promises invalidation and omits it is caught" {
	run guest "rmmod peer_client; load peer_client fault=silent; on_gpu peermem test --case aligned --case freed --json $OWN"
	exits 1
	cases freed:fail
	json '.cases[1].rule' lifetime
}

@test "kmemleak finds no leak" {
	no_leaks
}

@test "all modules unload" {
	guest 'rmmod peer_client labnic nvidia peer_api gdr'
}
