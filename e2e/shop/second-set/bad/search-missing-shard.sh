# Search spreads queries over five shards and has three, amid a harmless stack trace that it has long logged for each query.
noisy="sed -i 's/^  static String find(.*/&\n    LOG.log(Level.SEVERE, \"no synonyms loaded\", new java.io.FileNotFoundException(\"synonyms.txt\"));/' Search.java"
sharded="sed -i 's/^    return INDEX.get(\"default\")/    String[] shards = {\"default\", \"default\", \"default\"};\n    return INDEX.get(shards[Math.floorMod(words.hashCode(), 5)])/' Search.java"
images() { new_image search "$noisy; $sharded"; }
before() { (values=(); new_image search "$noisy"; upgrade "${values[@]}" --wait >/dev/null); sleep 35; }
