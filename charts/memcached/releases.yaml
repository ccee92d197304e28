- name: "1.6"
  images: {memcached: "memcached:1.6"}
