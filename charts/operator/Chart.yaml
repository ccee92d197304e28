apiVersion: v2
name: windlass
description: The windlass operator, which runs OpenStack on Kubernetes
type: application
version: 0.1.0
appVersion: dev
