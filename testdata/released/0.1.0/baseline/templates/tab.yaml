#cloud-config
packages:
	- jq
