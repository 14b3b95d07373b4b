#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# gdrctl jobs on the DMA lab and on Soft-RoCE. The tests share one guest and run in order.
# shellcheck disable=SC2016 # the guest expands its commands

load dma
load ../guide

# Each job is stopped once it is connected, so that the guest has time for the tests.
setup_file() {
	boot main dma
	guest 'gpudirect_up; load nvidia-peermem; drivers_up
		modprobe dummy; ip link add net0 type dummy; net_up net0 192.0.2.1/24; rdma link add rxe0 type rxe netdev net0
		chmod 666 /dev/infiniband/* /dev/mock_*; cp $PROGRAMS/gdrctl /tmp/bw
		connected() { [ "$(rdma resource show qp | grep -c "type RC state RT[RS]")" = $((2 * ${#jobs[@]})) ]; }
		# start NAME PORT COMMAND...: a server and its client, whose pid goes into /tmp/NAME.
		start() {
			"${@:3}" -p "$2" &>/dev/null &
			local server=$!
			eventually grep -q ":$(printf %04X "$2") 00000000:0000 0A" /proc/net/tcp
			"${@:3}" -p "$2" 127.0.0.1 &>/dev/null &
			jobs+=($!)
			eventually connected
			kill -STOP $server $!
			echo $! >/tmp/$1
		}
		export LD_LIBRARY_PATH=$PROGRAMS/tests/cuda MOCK_CUDA_GPUS=0000:03:00.0
		bw="/tmp/bw bw write -d labnic0 --gpu 03:00.0 --timeout 600 -D 600 -s 1M -t 1"
		SLURM_JOB_ID=4243 start host 19001 $bw
		SLURM_JOB_ID=4244 start peermem 19002 $bw --use_cuda=0
		[ $KERNEL = 5.10 ] || start dmabuf 19003 env LD_AUDIT=$PROGRAMS/tests/dmabuf-verb.so $bw --use_cuda=0 --use_cuda_dmabuf
		start stock 19004 ib_write_bw -d rxe0 -D 600 -s 65536 -t 1'
}

# job NAME FILTER EXPECTED
job() {
	json ".jobs[] | select(.pid == $(guest "cat /tmp/$1")) | $2" "$3"
}

# holding COMMAND...: starts a command that prints "ready". Its pid goes into /tmp/holder.
holding() {
	guest "rm -f /tmp/held; $* &>/tmp/held & echo \$! >/tmp/holder; eventually grep -q ready /tmp/held"
}

release() {
	guest 'kill $(</tmp/holder); eventually test ! -e /proc/$(</tmp/holder)/fd/0'
}

@test "without gdr.ko, the processes, queue pairs and sizes are shown, and the memory is unknown" {
	run guest 'gdrctl jobs --json'
	exits 3
	alarms job.memory-unknown:unknown
	says 'modprobe gdr'
	json '[.jobs[].gpudirect] | unique' '["unknown"]'
	job peermem '[.ports[0].device, .ports[0].states.RTS, .registered.unknown_bytes >= 1048576]' '["labnic0",1,true]'
	job stock '[.command, .ports[0].device, .ports[0].qps]' '["ib_write_bw","rxe0",1]'
}

@test "the guide to a slow job works as written" {
	on_node() {
		run guest 'cd /tmp; sudo() { "$@"; }; modprobe() { load "$1"; }; PID=$(</tmp/host); '"$2"
	}
	guest '. /gdr/tests/fixtures/logs.bash; { started n1; started n2; VIA=IB/0 started n3; started n4; } >/tmp/slurm-4243.out'
	follow_guide job-slow on_node
}

@test "gdr.ko, loaded after the jobs began, tells GPU memory from host memory" {
	run guest 'gdrctl jobs --json'
	exits 0
	alarms
	job peermem '[.gpudirect, .registered.gpu_bytes >= 1048576, .registered.unknown_bytes]' '["yes",true,0]'
	job host '[.gpudirect, .registered.gpu_bytes, .registered.host_bytes >= 1048576]' '["no",0,true]'
	job stock '[.gpudirect, .registered.gpu_bytes, .registered.host_bytes]' '["no",0,131072]'
	needs_dmabuf_regions
	job dmabuf '[.gpudirect, .registered.gpu_bytes >= 1048576, .registered.unknown_bytes]' '["yes",true,0]'
}

@test "jobs PID, status --pid and the metrics use the same list" {
	run guest 'gdrctl jobs --json $(</tmp/peermem) --watch'
	json '[[.jobs[].gpudirect], (.watch.ports | length)]' '[["yes"],3]'
	run guest 'gdrctl status --gpu 03:00.0 --json --pid $(</tmp/stock)'
	json '[.jobs[].command]' '["ib_write_bw"]'
	run guest 'gdrctl check --format prometheus --timeout 60'
	says 'gdr_job_processes{gpudirect="no"} 4'
	says 'gdr_job_registered_bytes{memory="unknown"} 0'
	says 'gdr_queue_pairs '
}

@test "another user sees what netlink shows, and no memory, even with /dev/gdr open to all" {
	run guest 'chmod 666 /dev/gdr; as_nobody gdrctl jobs --json $(</tmp/peermem)'
	exits 3
	json '.jobs | map([.gpudirect, .registered.gpu_bytes, .ports[0].qps])' '[["unknown",0,1]]'
	says 'as root'
}

@test "root in another PID namespace sees no process, and the resources are counted" {
	run guest 'unshare --pid --fork --mount-proc gdrctl jobs --json'
	json '[.jobs, .ownerless_resources > 0]' '[[],true]'
}

@test "resources of a thread that has ended belong to its process, and memory counts once" {
	holding 'SLURM_JOB_ID=77 hold rxe0 300'
	run guest 'gdrctl jobs --json $(</tmp/holder)'
	exits 0
	json '.jobs | map([.slurm_job, .ports[0].states, .registered.host_regions, .registered.host_bytes])' \
		'[["77",{"RESET":300},300,4096]]'
	release
}

@test "a queue pair in error is a warning, and a GPU with only host memory is information" {
	guest 'touch /dev/nvidiactl /dev/nvidia-uvm'
	holding 'hold rxe0 2 failed 4</dev/nvidiactl 5</dev/nvidia-uvm'
	run guest 'gdrctl jobs --json --strict $(</tmp/holder)'
	exits 1
	alarms job.qp-error:warn
	says '1 of 2 queue pairs in error on rxe0/1'
	finding job.host-memory .severity info
	release
}

@test "a process that holds a GPU, spans nodes and has no RDMA resources is information" {
	holding 'WORLD_SIZE=16 LOCAL_WORLD_SIZE=8 bash -c "echo ready; exec sleep 600" 4</dev/nvidiactl 5</dev/nvidia-uvm'
	run guest 'gdrctl jobs --json --gpu 03:00.0 $(</tmp/holder)'
	exits 0
	json '[.jobs, [.findings[] | [.id, .severity]]]' '[[],[["job.no-rdma","info"]]]'
	release
}

@test "why -- COMMAND shows what the command's own processes registered" {
	run --separate-stderr guest 'with_cuda gdrctl why --json -- sh -c \
		"gdrctl bw write --loopback -d labnic0 --gpu 03:00.0 --use_cuda=0 --timeout 600 -D 10 -t 1; exit 0"'
	exits 0
	alarms
	json '[.command_status, [.jobs[].gpudirect]]' '[0,["yes"]]'
}

@test "regions are listed while they are made and destroyed, and while their device is removed" {
	guest 'pkill -KILL -x bw; pkill -KILL ib_write_bw; regions_come_and_go 0000:04:00.0'
	no_mappings_left
}
