# Oldest first. upgradesTo lists the hops that OpenStack supports.
- name: "2025.1"
  upgradesTo: ["2025.2", "2026.1"]
  images: {designate: "designate:2025.1", powerdns: "powerdns:4.9"}
- name: "2025.2"
  upgradesTo: ["2026.1"]
  images: {designate: "designate:2025.2", powerdns: "powerdns:4.9"}
- name: "2026.1"
  upgradesTo: ["2026.2"]
  images: {designate: "designate:2026.1", powerdns: "powerdns:4.9"}
- name: "2026.2"
  images: {designate: "designate:2026.2", powerdns: "powerdns:4.9"}
