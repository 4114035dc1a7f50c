source_folder:
  type: str
  help: Which folder holds the code?
  default: src
