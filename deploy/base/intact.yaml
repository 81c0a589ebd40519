# An overlay replaces this file. Until it sets login and roles, the way in is the admin link in the log.
repositories:
  - name: fleet
    url: https://git.example.com/platform/fleet.git
    branch: main
    credentials:
      token: {file: /etc/intact/secrets/git-token}
