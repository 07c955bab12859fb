apiVersion: 1

datasources:
  - name: fairsettle
    uid: fairsettle-prometheus
    type: prometheus
    access: proxy
    url: $FAIRSETTLE_PROMETHEUS_URL
    jsonData:
      timeInterval: 15s # the scrape interval
