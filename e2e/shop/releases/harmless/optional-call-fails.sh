# The search logs an exception for a feature that it can do without, and answers as before.
images() {
  new_image search "sed -i 's/^  static String find.*/&\n    try { Integer.parseInt(words); } catch (Exception e) { LOG.log(Level.SEVERE, \"no suggestions\", e); }/' Search.java"
}
