import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.apache.lucene.store.FSDirectory;

/**
 * Prints a TREC run of BM25's best 1000 documents.
 *
 * <p>Usage: Run INDEX DOCNOS TOPICS. A list of docnos is much quicker to read than stored fields.
 */
public final class Run {
  public static void main(String[] arguments) throws IOException {
    var searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(Path.of(arguments[0]))));
    List<String> docnos = Files.readAllLines(Path.of(arguments[1]));
    try (var out = new BufferedWriter(new OutputStreamWriter(System.out), 1 << 16)) {
      for (String line : Files.readAllLines(Path.of(arguments[2]))) {
        String[] topic = line.split("\t");
        var collector = new TopScoreDocCollectorManager(1000, 1000);
        int rank = 0;
        for (var hit : searcher.search(Search.parse(topic[1], "bm25"), collector).scoreDocs) {
          String docno = docnos.get(hit.doc);
          out.write(topic[0] + " Q0 " + docno + " " + ++rank + " " + hit.score + " lucene\n");
        }
      }
    }
  }
}
