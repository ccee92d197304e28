apiVersion: v2
name: widget
description: A chart that does what windlass's own may not
version: 1.2.3
