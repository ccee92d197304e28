- name: "11.8"
  images: {mariadb: "mariadb:11.8", exporter: "mysqld-exporter:0.17"}
