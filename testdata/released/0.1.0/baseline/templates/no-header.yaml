packages:
  - jq
