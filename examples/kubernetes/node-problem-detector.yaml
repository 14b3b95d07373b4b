# SPDX-License-Identifier: GPL-2.0
# Sets the node condition GPUDirectProblem from gdrctl, which must be installed on each node. The
# plugin runs in the host's namespaces: a pod sees only the devices that it was given.
apiVersion: v1
kind: ConfigMap
metadata:
  name: gdr-problem-detector
  namespace: kube-system
data:
  monitor.json: |
    {
      "plugin": "custom",
      "pluginConfig": {
        "invoke_interval": "60s",
        "timeout": "10s",
        "max_output_length": 80,
        "concurrency": 1
      },
      "source": "gdr",
      "conditions": [
        {"type": "GPUDirectProblem", "reason": "GPUDirectIsHealthy", "message": "gdrctl finds no failure"}
      ],
      "rules": [
        {"type": "permanent", "condition": "GPUDirectProblem", "reason": "GPUDirectHasFailed",
         "path": "/gdr/plugin", "timeout": "10s"}
      ]
    }
  plugin: |
    #!/bin/sh
    # nsenter fails with 1 too, but says nothing on standard output.
    line=$(nsenter --target 1 --mount --net -- sh -c '
      PATH=$PATH:/usr/local/bin
      [ ! -e /etc/gdr/expect ] || set -- --expect /etc/gdr/expect
      exec gdrctl check --format npd "$@"')
    status=$?
    [ -n "$line" ] || { echo "gdrctl could not be run"; exit 2; }
    printf '%s\n' "$line"
    exit $status
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gdr-problem-detector
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gdr-problem-detector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:node-problem-detector
subjects:
  - kind: ServiceAccount
    name: gdr-problem-detector
    namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gdr-problem-detector
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: gdr-problem-detector
  template:
    metadata:
      labels:
        app: gdr-problem-detector
    spec:
      serviceAccountName: gdr-problem-detector
      hostPID: true
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - operator: Exists
      containers:
        - name: detector
          # Put the image of your node-problem-detector release here.
          image: node-problem-detector:v0.8.20
          command:
            - /node-problem-detector
            - --logtostderr
            - --config.custom-plugin-monitor=/gdr/monitor.json
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          securityContext:
            privileged: true
          resources:
            requests:
              cpu: 10m
              memory: 80Mi
          volumeMounts:
            - name: gdr
              mountPath: /gdr
              readOnly: true
      volumes:
        - name: gdr
          configMap:
            name: gdr-problem-detector
            defaultMode: 0755
