# Oldest first. upgradesTo lists the hops that OpenStack supports.
- name: "2025.1"
  upgradesTo: ["2025.2", "2026.1"]
  images: {ironic: "ironic:2025.1"}
- name: "2025.2"
  upgradesTo: ["2026.1"]
  images: {ironic: "ironic:2025.2"}
- name: "2026.1"
  upgradesTo: ["2026.2"]
  images: {ironic: "ironic:2026.1"}
- name: "2026.2"
  images: {ironic: "ironic:2026.2"}
