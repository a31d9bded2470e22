import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The shop's search: the JDK's own server, with its access log and java.util.logging. */
public class Search {
  static final Logger LOG = Logger.getLogger("search");
  static final Map<String, String> INDEX = Map.of("default", "thing 1");

  static String find(String words) throws Exception {
    return INDEX.get("default").toUpperCase();
  }

  static void handle(HttpExchange exchange) throws IOException {
    try {
      answer(exchange, 200, find(exchange.getRequestURI().getPath()));
    } catch (Exception e) {
      LOG.log(Level.SEVERE, "search failed", e);
      answer(exchange, 500, "no results");
    }
  }

  static void answer(HttpExchange exchange, int status, String body) throws IOException {
    exchange.sendResponseHeaders(status, body.length());
    try (var out = exchange.getResponseBody()) {
      out.write(body.getBytes());
    }
  }

  public static void main(String[] args) throws IOException {
    var server = HttpServer.create(new InetSocketAddress(8090), 0);
    var accessLog = SimpleFileServer.createOutputFilter(System.out, SimpleFileServer.OutputLevel.INFO);
    server.createContext("/healthz", exchange -> answer(exchange, 200, "ok")).getFilters().add(accessLog);
    server.createContext("/search/", Search::handle).getFilters().add(accessLog);
    server.setExecutor(Executors.newFixedThreadPool(4));
    server.start();
    LOG.info("search listening on 8090");
  }
}
