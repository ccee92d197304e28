# For --web.config.file. The files are read for each connection.
tls_server_config:
  cert_file: /etc/windlass/tls/tls.crt
  key_file: /etc/windlass/tls/tls.key
