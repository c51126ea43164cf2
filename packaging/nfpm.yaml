# The .deb. packaging/release sets the variables. It holds no units, since `mailrun init` writes them for a robot's folder.
name: mailrun
version: ${VERSION}
arch: ${ARCH}
section: mail
maintainer: The mailrun project <mailrun@example.invalid>
homepage: https://github.com/mailrun/mailrun
license: MIT
description: |
  turns mail into jobs, runs them, and answers in the same thread
  People mail a robot address to start back-office work. mailrun reads the
  mailbox over IMAP, queues jobs in Redis, runs their steps and replies by SMTP.
depends: [passwd, ca-certificates]
suggests: [redis-server]
contents:
  - { src: "${FILES}/mailrun", dst: /usr/bin/mailrun, expand: true }
  - { src: "${FILES}/README.md", dst: /usr/share/doc/mailrun/README.md, expand: true }
  - { src: "${FILES}/LICENSE", dst: /usr/share/doc/mailrun/copyright, expand: true }
  - { src: "${FILES}/LICENSE-libraries", dst: /usr/share/doc/mailrun/LICENSE-libraries, expand: true }
  - { src: "${FILES}/docs", dst: /usr/share/doc/mailrun/docs, type: tree, expand: true }
scripts:
  postinstall: packaging/postinst
  postremove: packaging/postrm
