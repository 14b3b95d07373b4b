#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# An accelerator without CUDA: acme.ko through the example plug-in, healthy and with planted bugs. It
# is loaded before gdr.ko, as a real driver is at boot. The tests share one guest and run in order.
# shellcheck disable=SC2016 # the guest expands its commands

load dma

setup_file() {
	boot main dma
	guest 'modprobe ib_uverbs; load peer_api; load labnic; load acme
		bind_driver labnic 0000:04:00.0; bind_driver labnic 0000:05:00.0'
}

# suite peermem|dmabuf [OPTION...]
suite() {
	run --separate-stderr guest "on_acme $1 test --timeout 600 --json ${*:2}"
}

# with_bug BUG peermem|dmabuf CASE...
with_bug() {
	[ "$2" = peermem ] || needs_dmabuf_regions
	guest "set_parameter acme bug $1"
	suite "$2" "--case $(tr ' ' , <<<"${*:3}")"
	guest 'set_parameter acme bug none'
}

# cases "CASE:RESULT...", where a failure's result is the rule that it names.
cases() {
	json '[.cases[] | "\(.case):\(.rule // .result)"] | join(" ")' "$*"
}

needs_moves() {
	only_on newest debug
}

@test "a client that was loaded before gdr.ko is unknown without it, and found with it" {
	run guest 'gdrctl peermem status'
	exits 3
	says 'Loaded: unknown: acme may be a client'
	run guest 'load gdr; gdrctl peermem status --json'
	exits 0
	json '[.peermem.undecided, (.peermem.details[] | [.name, .module, .version, .registered])]' '[[],["acme","acme","1.0",null]]'
	run guest 'gdrctl peermem why acme'
	exits 0
	says 'acme is loaded, and has a peer-memory client'
}

@test "its registrations are traced, though its functions' names say nothing" {
	run --separate-stderr guest 'gdrctl peermem trace --summary --json -- gdrctl test --mmap /dev/acme -d labnic0 -s 64K'
	exits 0
	json '[.attempts, .registered, .held]' '[2,2,[]]'
}

@test "a trace that cannot find a possible client says so, and does not pass" {
	guest 'echo 2 >/proc/sys/kernel/kptr_restrict'
	run guest 'gdrctl peermem trace -- true'
	exits 3
	says 'acme may be a client, and is not traced'
	run guest 'gdrctl peermem trace --client acme -- true'
	exits 2
	says 'Name the functions with --callback'
	guest 'echo 0 >/proc/sys/kernel/kptr_restrict'
}

@test "--client finds the callbacks of a module that does not link to the RDMA core's" {
	run guest 'unshare -m sh -c "mount -t tmpfs none /sys/module/peer_api/holders
		gdrctl peermem trace -- true; gdrctl peermem trace --client acme -- true"'
	exits 0
	says 'tracing whichever client registers next'
	says 'tracing acme'
	run guest 'gdrctl peermem trace --client labnic -- true'
	exits 2
	run guest 'gdrctl peermem trace --client absent -- true'
	says 'that module is not loaded'
}

@test "the peermem suite passes through the plug-in" {
	suite peermem --invalidating
	exits 0
	json '[.cases[] | select(.result != "pass") | "\(.case):\(.result)"] | join(" ")' 'vmm:skip largest:skip'
	json '[.modules, .unmap_checked, .source]' '[["acme"],true,"acme.so"]'
}

@test "the dma-buf suite passes through the plug-in, and says what each importer gets" {
	local -A skipped=([newest]='' [debug]=revocable)

	needs_dmabuf_regions
	suite dmabuf
	exits 0
	json '[.cases[] | select(.result != "pass") | .case] | join(" ")' "${skipped[$LAB_KERNEL]-revocable moved revoked}"
	json '[.exporter, .unmap_checked, .cases[:2][].gets]' '["acme",true,"bar","bar"]'
}

@test "a pinned importer stops a move and a revocation; a revocable one stops only the move" {
	only_on newest
	guest 'set_parameter labnic importer pinned'
	suite dmabuf --case moved,revoked
	exits 3
	cases moved:skip revoked:skip
	says 'refused with EBUSY'
	guest 'set_parameter labnic importer revocable'
	suite dmabuf --case moved,revoked
	guest 'set_parameter labnic importer dynamic'
	cases moved:skip revoked:pass
}

@test "a wrong offset fails the cases that show it" {
	with_bug wrong-offset peermem aligned unaligned
	exits 1
	cases aligned:pass unaligned:data
	with_bug wrong-offset dmabuf dynamic aligned
	cases dynamic:pass aligned:data
	says 'found the data meant for offset 4096'
}

@test "a short mapping breaks the rule coverage" {
	with_bug short-mapping peermem aligned tiny
	cases aligned:coverage tiny:skip
	says 'the mapping has 1044480 bytes, but the range needs 1048576'
	with_bug short-mapping dmabuf dynamic aligned end
	cases dynamic:coverage aligned:pass end:register
}

@test "a leaked mapping breaks the rule unmap" {
	with_bug leaked-mapping peermem aligned
	cases aligned:unmap
	says 'the IOMMU still lets the NIC reach 1 MiB'
	with_bug leaked-mapping dmabuf dynamic pinned aligned
	cases dynamic:unmap pinned:unmap aligned:pass
}

@test "earlier leaks, at addresses that are in use again, do not fail a healthy driver" {
	suite peermem --case aligned,threaded
	cases aligned:pass threaded:pass
}

@test "a leak that only a killed process leaves fails only that case" {
	with_bug leak-at-exit peermem aligned killed
	cases aligned:pass killed:unmap
}

@test "addresses that were never mapped, or that lead to system memory, break the rule location" {
	with_bug unmapped peermem aligned
	cases aligned:location
	says 'physical BAR addresses'
	with_bug system-memory peermem tiny
	cases tiny:location
	says 'are in system memory'
	with_bug system-memory dmabuf dynamic pinned
	if [[ $LAB_KERNEL == @(newest|debug) ]]; then
		cases dynamic:location pinned:pass
	else
		cases dynamic:skip pinned:pass
		says 'this kernel lacks CONFIG_DMABUF_MOVE_NOTIFY'
	fi
	json '[.cases[].gets]' '["system","system"]'
}

@test "unmapping a device file frees nothing, so no client must invalidate" {
	guest 'set_parameter acme bug no-revocation'
	run --separate-stderr guest 'gdrctl peermem test --mmap /dev/acme --case freed --json'
	guest 'set_parameter acme bug none'
	cases freed:pass
	says "the file's memory was only unmapped"
}

@test "a client that does not invalidate passes only while its memory stays, and it promised nothing" {
	with_bug no-revocation peermem freed
	cases freed:pass
	says 'the memory was not reused'
	guest 'set_parameter acme bug no-revocation'
	suite peermem --case freed --invalidating
	guest 'set_parameter acme bug none'
	cases freed:revoke
	says 'the client claims to support invalidation, but did not invalidate'
}

@test "an exporter that does not tell its importers of a revocation breaks the rule revoke" {
	needs_moves
	with_bug no-revocation dmabuf moved revoked
	cases moved:pass revoked:revoke
	says 'the NIC could still write and read the buffer'
}

@test "memory that is reused while it is registered breaks the rule lifetime" {
	with_bug use-after-free peermem aligned freed
	cases aligned:pass freed:lifetime
	with_bug use-after-free dmabuf closed freed
	cases closed:pass freed:lifetime
	with_bug free-at-exit dmabuf freed killed
	cases freed:pass killed:lifetime
}

@test "a silent move, and one that loses the data, break the rule move" {
	needs_moves
	with_bug silent-move dmabuf moved revoked
	cases moved:move revoked:pass
	says 'the NIC and the device saw different memory'
	with_bug move-loses-data dmabuf moved
	cases moved:move
	says 'the buffer had lost its data'
}

@test "a move that ignores a pin breaks the rule move, and JUnit names it" {
	needs_dmabuf_regions
	run --separate-stderr guest 'set_parameter labnic importer pinned; set_parameter acme bug moves-pinned
		on_acme dmabuf test --timeout 600 --case aligned,moved --junit'
	guest 'set_parameter labnic importer dynamic; set_parameter acme bug none'
	exits 1
	xmllint --xpath 'string(//testcase[@name="moved"]/failure/@message)' - <<<"$output" | grep 'breaks the rule "move"'
	[ "$(xmllint --xpath 'count(//testcase[not(*)])' - <<<"$output")" = 1 ]
}

@test "without an IOMMU's translation, the suite says that it cannot see a leak" {
	only_on newest
	guest 'set_domain 0000:05:00.0 identity'
	run guest 'on_acme peermem test --case aligned -d labnic1'
	exits 0
	says 'a mapping that is never unmapped cannot be seen'
	guest 'set_domain 0000:05:00.0 DMA'
}

@test "test, dmabuf and bw take the plug-in" {
	needs_dmabuf_regions
	run guest 'on_acme test -d labnic0 -s 300001 --timeout 600 --json'
	exits 0
	outcomes dmabuf:pass host:pass peermem:pass
	json '[.results[] | select(.gpu) | .source] | unique' '["acme.so"]'
	run guest 'on_acme dmabuf --json'
	json '.mappings[] | [.source, .exporter, .memory]' '["user","acme","bar"]'
	run guest 'on_acme bw write --loopback --use-dmabuf -n 4 -t 2 --timeout 600 --force --json'
	exits 0
	json '[.rails[0].local.memory, .rails[0].local.gpu, .verified_bytes]' '["dmabuf","0000:03:00.0",65536]'
}

@test "--mmap takes a device file, and finds its device" {
	run guest 'gdrctl peermem test --mmap /dev/acme --mmap-offset 64K --case unaligned,freed --timeout 600 --json'
	exits 0
	json .gpu 0000:03:00.0
	run guest 'gdrctl bw read --loopback --mmap=/dev/acme --mmap-offset=4096 -n 4 -t 2 --timeout 600 --force --json'
	exits 0
	json '[.rails[0].local.memory, .verified_bytes]' '["peermem",65536]'
	run guest 'gdrctl dmabuf --mmap /dev/acme'
	exits 3
	says '/dev/acme is not a dma-buf'
}

@test "an inherited dma-buf is tested from an offset, and claims no GPU that nobody named" {
	local with='with_dmabuf_verb with-dmabuf'

	needs_dmabuf_regions
	run guest "$with 0x100000 gdrctl test -d labnic0 --dmabuf-fd 9 --dmabuf-offset 12K --timeout 600 --json"
	exits 0
	outcomes dmabuf:pass host:pass peermem:skip
	json '[.results[-1].gpu, .results[-1].verified_bytes, .verified.gpudirect]' '[null,262144,false]'
	run guest "$with 0x500000 gdrctl dmabuf test --dmabuf-fd 9 --dmabuf-offset 4K --case pinned,end,freed --timeout 600 --json"
	exits 0
	cases pinned:pass end:pass freed:skip
	run guest "$with 0x100000 gdrctl dmabuf --dmabuf-fd 9 --gpu 03:00.0 --json"
	json '.mappings[] | [.size_bytes, .memory]' '[1048576,"bar"]'
}

@test "kmemleak finds no leak" {
	no_leaks
}

@test "all modules unload" {
	guest 'rmmod gdr acme labnic peer_api'
}
