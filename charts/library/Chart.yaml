apiVersion: v2
name: library
description: Templates that the charts of all kinds share
type: library
version: 0.1.0
