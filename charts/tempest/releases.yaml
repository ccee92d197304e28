- name: "2025.1"
  images: {tempest: "tempest:2025.1"}
