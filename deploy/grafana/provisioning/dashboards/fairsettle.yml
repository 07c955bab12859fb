apiVersion: 1

providers:
  - name: fairsettle
    folder: fairsettle
    type: file
    allowUiUpdates: false # they are generated
    options:
      path: $FAIRSETTLE_DASHBOARDS
