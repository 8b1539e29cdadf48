import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.apache.jena.graph.Graph;
import org.apache.jena.query.*;
import org.apache.jena.riot.*;
import org.apache.jena.shacl.ShaclValidator;

/**
 * Runs Apache Jena's jobs in one JVM. Each is four arguments: parse, query, rules or validate; the
 * data; the query, the folder of rules or the shapes; and the file to write.
 */
public class JenaPeer {
    public static void main(String[] jobs) throws Exception {
        for (int i = 0; i < jobs.length; i += 4) {
            try (OutputStream output = new FileOutputStream(jobs[i + 3])) {
                run(jobs[i], read(jobs[i + 1]), jobs[i + 2], output);
            }
        }
    }

    static void run(String job, Dataset data, String file, OutputStream output) {
        switch (job) {
            case "parse" -> RDFDataMgr.write(output, data, Lang.NQUADS);
            case "query" -> {
                Query query = QueryFactory.read(file, Syntax.syntaxSPARQL_11);
                try (QueryExecution execution = QueryExecutionFactory.create(query, data)) {
                    ResultSetFormatter.outputAsJSON(output, execution.execSelect());
                }
            }
            case "rules" -> {
                String[] names = new java.io.File(file).list();
                java.util.Arrays.sort(names);
                for (String name : names) {
                    Query rule = QueryFactory.read(file + "/" + name, Syntax.syntaxSPARQL_11);
                    try (QueryExecution execution = QueryExecutionFactory.create(rule, data)) {
                        data.getDefaultModel().add(execution.execConstruct());
                    }
                }
                RDFDataMgr.write(output, data, Lang.NQUADS);
            }
            case "validate" -> {
                Graph shapes = read(file).getDefaultModel().getGraph();
                Graph graph = data.getDefaultModel().getGraph();
                RDFDataMgr.write(
                    output, ShaclValidator.get().validate(shapes, graph).getGraph(), Lang.NTRIPLES);
            }
            default -> throw new IllegalArgumentException(job);
        }
    }

    static Dataset read(String file) {
        Dataset data = DatasetFactory.create();
        RDFParser.source(Path.of(file))
            // Debian lacks the JSON library that Jena's reader of JSON-LD 1.1 needs.
            .forceLang(file.endsWith(".jsonld") ? Lang.JSONLD10 : null)
            .checking(true)
            .parse(data.asDatasetGraph());
        return data;
    }
}
