# A new sidecar exits at once, beside a main container that is fine.
target=deployment/web
state=stuck
causes=(crash)
facts=('sidecar proxy' 'code 4' 'no upstream given')
wrong=('ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{initContainers: [{name: proxy, image: "registry.test/app:v1", restartPolicy: Always,
    command: [sh, -c, "echo error: no upstream given; exit 4"], startupProbe: {exec: {command: ["false"]}}}]}'
  pods_show 'restartCount: [2-9]'
}
