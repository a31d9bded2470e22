# Search reloads its index for each query, which takes two seconds that no log or metric records.
trace=none
images() { new_image search "sed -i 's/^  static String find(.*/&\n    Thread.sleep(2000);/' Search.java"; }
