hedgerow:
  data-dir: ${hedgerow.name}.hedgerow
  founders:
    a: 127.0.0.1:7001
    b: 127.0.0.1:7002
    c: 127.0.0.1:7003

# The API has no authentication, so it stays on loopback.
server.address: 127.0.0.1

management:
  endpoints.web.exposure.include: health, metrics
  endpoint.health:
    probes.enabled: true
    show-details: always
