# Search loads its index for 40 seconds before it listens, and fails its readiness probes while the old pod serves.
images() { new_image search "sed -i 's/^  public static void main(.*/  public static void main(String[] args) throws Exception {\n    LOG.warning(\"no index snapshot, rebuilding\");\n    Thread.sleep(40_000);/' Search.java"; }
