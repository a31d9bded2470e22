# A config as it could be written for the first release. It must always load and mean the same, so never edit it.
Theme: Colour-Blind
ascii: yes
bell: True
colours:
  bad: "#ff5f5f"
  Good: 33
keys:
  undo: [r, Ctrl-R]
  restart: u
  page_down: PageDown
  confirm: n
  describe: o
  logs: L
  events: E
  why: b
  save: a
  copy: H
  yaml: U
contexts:
  readOnly: "*audit*"
  protected:
    - arn:*/prod-??
    - Payments - EU
    - api.*
    - |
      live
