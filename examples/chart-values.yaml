# Values for nodecast's chart: every group labelled autoscale=true gets its forecast, and may scale from 0 to 10.
policy:
  create: true
  spec:
    selector:
      matchLabels: {autoscale: "true"}
    bounds: {min: 0, max: 10}
