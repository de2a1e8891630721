repo:
  namespace: torsor
  api: v2.0
