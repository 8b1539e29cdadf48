import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import org.apache.jena.query.*;
import org.apache.jena.riot.*;
import org.apache.jena.system.Txn;
import org.apache.jena.tdb2.TDB2;
import org.apache.jena.tdb2.TDB2Factory;
import org.apache.jena.update.UpdateAction;

/**
 * Jena's TDB2 with `unionDefaultGraph`, behind as much of the SPARQL protocol as the tests need:
 * Debian has no Fuseki. It takes forms, and answers a GET with all of its quads. It prints its port.
 */
public class JenaServer {
    public static void main(String[] arguments) throws Exception {
        Dataset data = TDB2Factory.createDataset();
        data.getContext().set(TDB2.symUnionDefaultGraph, true);
        System.setProperty("sun.net.httpserver.nodelay", "true");
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            var form = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            var output = new ByteArrayOutputStream();
            int status = 200;
            try {
                answer(data, URLDecoder.decode(form, StandardCharsets.UTF_8).split("=", 2), output);
            } catch (RuntimeException error) {
                status = 400;
                output.write(error.toString().getBytes(StandardCharsets.UTF_8));
            }
            exchange.sendResponseHeaders(status, 0);
            output.writeTo(exchange.getResponseBody());
            exchange.close();
        });
        server.start();
        System.out.println(server.getAddress().getPort());
    }

    static void answer(Dataset data, String[] field, OutputStream output) {
        switch (field[0]) {
            case "update" -> Txn.executeWrite(data, () -> UpdateAction.parseExecute(field[1], data));
            case "query" -> Txn.executeRead(data, () -> {
                try (QueryExecution execution = QueryExecutionFactory.create(field[1], data)) {
                    ResultSetFormatter.outputAsJSON(output, execution.execSelect());
                }
            });
            default -> Txn.executeRead(data, () -> RDFDataMgr.write(output, data, Lang.NQUADS));
        }
    }
}
