#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# gdrctl why on constructed logs: which error came first, which hosts differ, and what wraps the lines.
# why-causes.bats has the causes, and why-command.bats runs commands.

load ../helpers
load ../fixtures/logs

# why [OPTION...], with the log on standard input.
why() {
	run --separate-stderr "$GDRCTL" why --json "$@"
}

@test "the first error is named with its host, device and peer, and what followed is folded" {
	why < <(started n1 1; started n2 2; started n3 3; completion n1 12; closed n3; completion n1 5; closed n2
		echo '[rank1]: torch.distributed.DistBackendError: NCCL error in: x.cpp:1, remote process exited')
	exits 1
	alarms job.no-answer:fail
	finding job.no-answer .subjects '["n1","mlx5_0"]'
	says 'on n1 (mlx5_0), with the peer n2 (192.0.2.2)'
	says 'then: a peer closed its connection, on 2 hosts: n[2-3]'
	says 'then: a request was cancelled'
	why < <(closed n3; completion n1 5; completion n1 12)
	alarms job.no-answer:fail
}

@test "each wording of a completion gives the same finding" {
	local line
	for line in 'NET/IB : Got completion with error 12, opcode 0, len 0, vendor err 129' \
		'NET/IB: Got completion from peer 192.0.2.2<1> with status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=129' \
		'[n1:1:0:1] ib_mlx5_log.c:179  Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)' \
		' Failed status 12: wr_id 0 syndrom 0x81' ' Failed status-transport retry counter exceeded (12): wr_id 0' \
		'E0102 10:00:00.1 7 worker_pool.cpp:2] Worker: Process failed for slice (local_nic: mlx5_0): transport retry counter exceeded'; do
		why <<<"$line"
		alarms job.no-answer:fail
	done
}

@test "each kind of error has its finding" {
	local line
	while read -r line; do
		why <<<"${line#* }"
		alarms "${line%% *}"
	done <<-EOF
		job.memory-access:fail $(completion n1 4 | tail -n 1)
		job.peer-lost:fail $(completion n1 5 | tail -n 1)
		job.connection:fail NCCL WARN Call to ibv_modify_qp failed with error No data available errno 61
		job.no-answer:fail a/modules/transport/ibrc/ibrc.cpp:417: non-zero status: 110 ibv_modify_qp failed
		job.resources:fail NCCL WARN Call to ibv_create_cq failed
		job.registration:fail Couldn't allocate MR with error=14
		job.registration:fail libfabric:1:1760000000::efa:mr:efa_mr_regattr():1<warn> Unable to register MR: Bad address
		job.registration:fail [application] [error] RegisterRdmaMemoryRegion failed! addr:0x1, errno:22 (Invalid argument)
		job.no-device:fail E0102 10:00:00.1 7 rdma_transport.cpp:6] RdmaTransport: No available RNIC
		job.link:fail NCCL WARN NET/IB : mlx5_0:1 async fatal event: local catastrophic error
		job.link:warn NCCL WARN NET/IB : mlx5_0:1 Got async event : port error
		job.tcp:fail NCCL WARN socketStartConnect: Connect to 172.17.0.1<4711> failed : No route to host
		job.setting:fail E0102 10:00:00.1 7 ucx_utils.cpp:592] VRAM memory is detected as host by UCX.
		job.slow-path:warn $(ucx n1 1760000000.1 INFO 'ucp_context_0 inter-node cfg#1 tag(tcp/eth0)')
		job.kernel-log:fail [ 7.1] mlx5_core 0000:04:00.0: poll_health:1: device's health compromised - reached miss count
	EOF
}

@test "lines that only look like errors raise no alarm" {
	why < <(started n1; started n2
		warn n1 'NET/IB : mlx5_0:1 Got async event : client reregistration'
		warn n1 'Missing "iommu=pt" from kernel command line which can lead to system instablity or hang!'
		info n1 'Call to ibv_set_ece failed with error Operation not supported errno 95' 'Failed to open libibverbs.so' \
			'Call to ibv_modify_qp failed with 110 Connection timed out, retrying' 'Channel 00/0 : 0[0] -> 2[0] [send] via NET/IB/0' \
			'Call to connect returned Connection refused, retrying' 'NET/Plugin: Could not find: libnccl-net.so'
		ucx n1 1760000000.1 DEBUG 'ibv_reg_dmabuf_mr(fd=-1) failed: Bad file descriptor'
		echo 'I0102 10:00:00.1 7 rdma_context.cpp:129] RDMA device: mlx5_0, LID: 7, GID: (GID_Index 0) fe:80:00:00:00:00:00:00:00:00:00:00:00:00:00:01'
		echo 'libfabric:1:1760000000::core:core:fi_getinfo_():1<warn> fi_getinfo: provider usnic returned -61 (No data available)')
	exits 0
	json '[.findings, .log.gpudirect, .log.hosts]' '[[],"yes",2]'
}

@test "a job's own output that has the same words raises no alarm" {
	why < <(started n1; cat <<-EOF
		Generated: High Temperature sampling has fallen off the bus of ideas
		Got completion with error rate 0.5
		Failed status check, retrying
		[main] WARN socket timeout in LOGIN
		wandb: connect to api.example.org failed: Connection refused
		curl: Couldn't connect to server: Endpoint timeout. Last error: socket closed
	EOF
	)
	exits 0
	json .findings '[]'
}

@test "times order the errors of several files, whatever the order of the files" {
	cd "$BATS_TEST_TMPDIR"
	ucx n1 1760000009.5 ERROR 'ibv_create_ah(dgid=::ffff:198.18.0.2) on mlx5_0 failed: Connection timed out' >1.log
	ucx n2 1760000002.5 ERROR 'ibv_create_ah(dgid=::ffff:198.18.0.1) on mlx5_3 failed: Connection timed out' >2.log
	why 1.log 2.log
	finding job.no-answer .subjects '["n2","mlx5_3"]'
	ucx n3 1760000001.5 ERROR 'ibv_create_cq(cqe=4096) failed: Cannot allocate memory' >3.log
	why 1.log 2.log 3.log
	alarms job.resources:fail
	sed -i s/1760000001/1760000030/ 3.log
	why 1.log 2.log 3.log
	alarms job.no-answer:fail job.resources:fail
}

@test "the network is not blamed when a rank ran out of memory first" {
	why < <(started n1 1; started n2 2; echo '[rank2]: torch.OutOfMemoryError: CUDA out of memory.'; completion n1 12; closed n1)
	alarms job.other-error:fail
	finding job.other-error .subjects '["n2"]'
	why <<<'torch.OutOfMemoryError: CUDA out of memory.'
	exits 3
	alarms
	run "$GDRCTL" why <<<'ValueError: no such file'
	says 'stdin:1: ValueError'
}

@test "Slurm reports a lack of memory after its effects, but a time limit does not explain a hang" {
	why < <(started n1; completion n1 12; echo 'srun: error: n2: task 2: Out Of Memory')
	alarms job.other-error:fail
	finding job.other-error .subjects '["n2"]'
	why < <(started n1; completion n1 12; echo 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***')
	alarms job.no-answer:fail
}

@test "an error that the job survived, or that came afterwards, does not hide a network error" {
	why < <(started n1; echo 'ValueError: caught'; seq 3000; completion n1 12)
	alarms job.no-answer:fail
	why < <(started n1; completion n1 12; echo 'RuntimeError: CUDA error: unspecified launch failure')
	json '[.findings[].id]' '["job.no-answer"]'
}

@test "the one host that logged nothing is suspected of having died" {
	why < <(started n1; started n2; started n3; closed n1; closed n3)
	alarms job.peer-lost:fail
	says 'n2 is the only one of 3 hosts that logged no network error'
}

@test "an unknown network error is shown, and is never a pass" {
	why < <(started n1; warn n1 'NET/IB : frobnication of queue 7 failed'; warn n1 'NET/IB : twiddling failed')
	exits 1
	alarms job.unexplained:fail
	says frobnication
	says twiddling
	why < <(started n1; warn n1 'NET/IB : frobnication failed'; completion n1 12)
	alarms job.no-answer:fail job.unexplained:warn
	why < <(started n1; completion n1 12; warn n1 'NET/IB : frobnication failed')
	alarms job.no-answer:fail
	says frobnication
	why <<<'[ 7.1] mlx5_core 0000:04:00.0: frobnication failed'
	exits 3
	says frobnication
}

@test "a log that says too little gets the variables for the next run" {
	why <<<'step 1'
	exits 3
	alarms job.log-inconclusive:unknown
	says 'NCCL_DEBUG=INFO'
	says 'UCX_LOG_LEVEL=info'
	why < <(started n1; echo '[rank0]:[E1119 13:21:12.5 ProcessGroupNCCL.cpp:616] Watchdog caught collective operation timeout')
	exits 3
	says 'the log shows a failure, but not its cause'
	never_says 'export NCCL_DEBUG'
	why </dev/null
	says 'it is empty'
}

@test "one host without GPUDirect, or on sockets, is named" {
	why < <(started n1; VIA=IB/0 started n2; started n3)
	alarms nccl.log-fallback:warn
	finding nccl.log-fallback .subjects '["n2"]'
	json .log.gpudirect no
	why --strict < <(started n1; info n2 'Failed to open libibverbs.so[.1]' 'NET/IB : No device found.' 'Using network Socket')
	exits 1
	finding nccl.log-fallback '[.subjects, .causes[0].likelihood]' '[["n2"],"confirmed"]'
	says 'libibverbs is not installed'
}

@test "hosts with another version, other ports or less GPUDirect are named" {
	why < <(started n1; started n2; VERSION=2.21.5 started n3; PORTS='[0]mlx5_0:1/IB' started n4; started n5
		info n5 'Channel 01/0 : 0[0] -> 2[0] [receive] via NET/IB/1')
	alarms job.hosts-differ:warn
	finding job.hosts-differ .subjects '["n3","n4","n5"]'
	says 'n3: NCCL 2.21.5, unlike 4 hosts with NCCL 2.27.7'
}

@test "pods whose ports differ only in their names raise no alarm" {
	why < <(PORTS='[0]mlx5_7:1/RoCE' started p1; PORTS='[0]mlx5_21:1/RoCE' started p2)
	alarms
}

@test "a job on one node has not fallen back" {
	local sign
	for sign in 'comm 0x1 rank 0 nRanks 8 nNodes 1 localRanks 8 localRank 0 MNNVL 0' 'Channel 00/0 : 0[0] -> 1[1] via P2P/IPC'; do
		why < <(info n1 'NET/IB : No device found.' 'Using network Socket' "$sign"
			echo 'libibverbs: Warning: no userspace device-specific driver found for uverbs0')
		exits 0
		alarms
	done
}

@test "one rank's log does not show that a large job is on one node" {
	why < <(info n1 'Using network Socket' 'comm 0x1 rank 0 nranks 64 cudaDev 0 - Init COMPLETE' 'Channel 00 : 0[0] -> 1[1] via P2P/IPC')
	alarms nccl.log-fallback:warn
}

@test "GPUDirect is yes only if the log shows it for every host, and each host has its own settings" {
	why < <(started n1; info n2 'Using network IB')
	json .log.gpudirect unknown
	why < <(info n1 'NCCL_IB_DISABLE set by environment to 0.'; started n1
		info n2 'NCCL_IB_DISABLE set by environment to 1.' 'Using network Socket')
	finding nccl.log-fallback '.causes[0] | [.likelihood, .reason]' '["confirmed","NCCL_IB_DISABLE is 1"]'
}

@test "launchers, colours, Docker, NUL bytes, progress bars and UTF-16 hide nothing" {
	local line wrapped=$BATS_TEST_TMPDIR/wrapped how
	line=$(completion n1 12 | tail -n 1)
	for how in "printf '%s\r\n' \"[1,8]<stdout>:\$0\"" "echo \" 12: \$0\"" "echo \"2026-01-02T10:00:00.1Z [rank3]:\$0\"" \
		"printf '\e[36m(Worker pid=9, ip=192.0.2.7)\e[0m %s [repeated 7x across cluster]\n' \"\$0\"" \
		"grep --color=always -E 'completion|NCCL' <<<\"\$0\"" "jq -cn --arg log \"\$0\" '{\$log}' | sed 's/</\\\\u003c/'" \
		"head -c 999999 /dev/zero; printf %s \"\$0\"" "yes '50%|###' | head -n 99999 | tr '\n' '\r'; echo \"\$0\"" \
		"echo \"\$0\" | iconv -t UTF-16" "sed 's/ /\xc2\xa0/g' <<<\"\$0\""; do
		bash -c "$how" "$line" >"$wrapped"
		why "$wrapped"
		says 'on n1 (mlx5_0), with the peer 192.0.2.2'
	done
}

@test "PyTorch's Last error is read, and its rank gives the host" {
	why < <(started n1 1; started n2 2; printf '[rank2]: %s\n' 'ncclSystemError: System call failed.' 'Last error:' 'NET/IB : frobnication failed')
	alarms job.unexplained:fail
	finding job.unexplained .subjects '["n2"]'
	why < <(printf '%s\n' 'ncclSystemError: System call failed.' 'Last error:' '' 'W0102 closing the socket')
	alarms job.log-inconclusive:unknown
}

@test "a launcher's label gives the host of a line that names none" {
	why < <(started n1 | sed 's/^/0: /'; started n2 | sed 's/^/1: /'; echo "1: Couldn't allocate MR")
	finding job.registration .subjects '["n2"]'
	why <<<"gpu07: Couldn't allocate MR"
	finding job.registration .subjects '["gpu07"]'
}

@test "two ranks' lines that run together invent no host" {
	why < <(started n1; started n2; info n1 'Comm config Blocking set to 1' | tr -d '\n'; completion n2 12 | tail -n 1)
	json .log.hosts 2
	finding job.no-answer '.subjects[0]' n2
	why < <(started a-long-host-name-of-its-own; echo 'a:1:2 [0] NCCL INFO (12:00:01 [3] a-long-host-name-of-its-own:1:2 [0] x')
	json .log.hosts 2
}

@test "a long log is read whole in little memory, and lines are numbered" {
	! readelf -d "$GDRCTL" | grep -q libasan || skip "AddressSanitizer needs terabytes"
	run bash -c 'ulimit -v 100000; { yes "step 1" | head -n 30000000; echo "$1"; } | "$0" why --json' "$GDRCTL" " Failed status 12: wr_id 0"
	says stdin:30000001
}

@test "text from a log stays text" {
	run "$GDRCTL" why -v < <(warn n1 $'NET/IB: Got completion with error 12, \a\e]0;title\a hca x;reboot')
	never_says $'\e'
	never_says $'\a'
	never_says '-d x;reboot'
}

@test "nccl --log gives the same output" {
	{ started n1; completion n1 12; } >"$BATS_TEST_TMPDIR/log"
	why "$BATS_TEST_TMPDIR/log"
	diff - <("$GDRCTL" nccl --json --log "$BATS_TEST_TMPDIR/log") <<<"$output"
}

@test "a compressed file, a folder, or files with a command are bad usage" {
	why <(started n1) <(completion n1 12 | gzip)
	exits 2
	says 'is compressed; use zcat'
	why "$BATS_TEST_TMPDIR"
	exits 2
	says 'is a folder'
	why log -- true
	exits 2
	says 'either files or -- COMMAND'
}
