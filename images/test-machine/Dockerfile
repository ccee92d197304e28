# A bare-metal server for the scenarios: QEMU behind a BMC, with the test guest's kernel and initramfs in /srv.
ARG PARENT=localhost/windlass/test-guest:1
FROM ${PARENT}
USER 0:0
RUN install-packages ipxe-qemu python3-pyghmi qemu-system-x86 \
 && mcopy -i /guest.raw ::vmlinuz ::initrd /srv/ && chmod 644 /srv/*
COPY machine.py /usr/local/bin/
USER 65534:65534
ENTRYPOINT ["tini", "--", "python3", "/usr/local/bin/machine.py"]
