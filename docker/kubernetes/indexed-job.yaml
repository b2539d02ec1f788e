# Loads a bucket's files with four pods, each of which takes its own share.
# The config map and the secret are those of sidecar.yaml, with a connection named warehouse.
#
#   kubectl create -f docker/kubernetes/indexed-job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: rowchute-load-
spec:
  completionMode: Indexed
  completions: 4 # the same as in --shard
  parallelism: 4
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      - action: FailJob # wrong usage does not get better
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
      containers:
        - name: load
          image: rowchute # built from docker/Dockerfile, and pushed to your registry
          # --once makes a retry safe, even after a pod was lost in its commit.
          args: [load, "s3://feeds/orders/*.xml.gz", --document=order, "--to=@warehouse", --table=orders, --once, "--shard=$(SHARD)/4"]
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          envFrom:
            - secretRef:
                name: rowchute
          volumeMounts:
            - name: config
              mountPath: /etc/rowchute
              readOnly: true
            - name: scratch
              mountPath: /tmp
          resources:
            requests:
              cpu: "2"
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: config
          configMap:
            name: rowchute
        - name: scratch
          emptyDir: {}
