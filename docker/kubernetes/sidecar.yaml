# Adds the sidecar to each pod of a VerticaDB that the Vertica operator runs.
#
#   kubectl create configmap rowchute --from-file=rowchute.yaml
#   kubectl create secret generic rowchute --from-literal=SHOP_PASSWORD=…
#   kubectl patch verticadb NAME --type merge --patch-file docker/kubernetes/sidecar.yaml
#
# A merge replaces whole lists, so add any sidecars and volumes that you already have.
# Both containers run as one user, so the config needs no sidecar.user.
spec:
  volumes:
    - name: rowchute-socket
      emptyDir: {}
    - name: rowchute-scratch
      emptyDir: {}
    - name: rowchute-config
      configMap:
        name: rowchute
    # Queue journals must outlive the pod. The nodes can share one claim.
    - name: rowchute-state
      persistentVolumeClaim:
        claimName: rowchute-state
  volumeMounts:
    - name: rowchute-socket
      mountPath: /run/rowchute
  sidecars:
    - name: rowchute
      image: rowchute # built from docker/Dockerfile, and pushed to your registry
      args: [serve]
      envFrom:
        - secretRef:
            name: rowchute
      volumeMounts:
        - name: rowchute-socket
          mountPath: /run/rowchute
        - name: rowchute-scratch
          mountPath: /tmp
        - name: rowchute-config
          mountPath: /etc/rowchute
          readOnly: true
        - name: rowchute-state
          mountPath: /var/lib/rowchute
      resources:
        requests:
          cpu: "1"
          memory: 256Mi
        limits:
          memory: 1Gi
      securityContext:
        runAsUser: 5000 # the same as the server container's
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
