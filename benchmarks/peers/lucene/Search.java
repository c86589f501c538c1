import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.queries.spans.SpanNearQuery;
import org.apache.lucene.queries.spans.SpanQuery;
import org.apache.lucene.queries.spans.SpanTermQuery;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.LMDirichletSimilarity;
import org.apache.lucene.store.FSDirectory;

/**
 * Searches an index on one thread, for as long as requests come, so that the JVM stays warm.
 *
 * <p>Usage: Search INDEX. A request is a line "QUERIES\tKIND\tK", where QUERIES is a file with a
 * query on each line and KIND is bm25, phrase, dirichlet or sdm. The reply is a line of JSON: the
 * thread's CPU seconds, and the numbers of each query's first ten documents.
 */
public final class Search {
  private static final Analyzer WORDS = new Words();
  private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

  public static void main(String[] arguments) throws IOException {
    var searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(Path.of(arguments[0]))));
    searcher.setQueryCache(null);
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String request; (request = requests.readLine()) != null; ) {
      String[] fields = request.split("\t");
      List<String> queries = Files.readAllLines(Path.of(fields[0]));
      String kind = fields[1];
      int k = Integer.parseInt(fields[2]);
      boolean bm25 = kind.equals("bm25") || kind.equals("phrase");
      searcher.setSimilarity(bm25 ? new BM25Similarity() : new LMDirichletSimilarity(1500));

      var results = new ArrayList<ScoreDoc[]>();
      long start = CLOCK.getCurrentThreadCpuTime();
      for (String query : queries) {
        var collector = new TopScoreDocCollectorManager(k, k); // counts no hits beyond the top
        results.add(searcher.search(parse(query, kind), collector).scoreDocs);
      }
      double seconds = (CLOCK.getCurrentThreadCpuTime() - start) / 1e9;
      var tops = results.stream().map(r -> Arrays.stream(r).limit(10).map(h -> h.doc).toList());
      System.out.println("[" + seconds + ", " + tops.toList() + "]");
    }
  }

  static Query parse(String text, String kind) throws IOException {
    List<String> terms = terms(text);
    if (kind.equals("phrase")) {
      return new PhraseQuery("text", terms.toArray(String[]::new));
    }
    boolean dependent = kind.equals("sdm") && terms.size() > 1;
    var sum = new BooleanQuery.Builder();
    for (String term : terms) {
      Query word = new TermQuery(new Term("text", term));
      sum.add(dependent ? new BoostQuery(word, 0.8f / terms.size()) : word, Occur.SHOULD);
    }
    for (int i = 1, pairs = terms.size() - 1; dependent && i <= pairs; i++) {
      String first = terms.get(i - 1), second = terms.get(i);
      Query window = new SpanNearQuery(new SpanQuery[] {span(first), span(second)}, 6, false);
      sum.add(new BoostQuery(new PhraseQuery("text", first, second), 0.15f / pairs), Occur.SHOULD);
      sum.add(new BoostQuery(window, 0.05f / pairs), Occur.SHOULD);
    }
    return sum.build();
  }

  private static SpanQuery span(String term) {
    return new SpanTermQuery(new Term("text", term));
  }

  private static List<String> terms(String text) throws IOException {
    var terms = new ArrayList<String>();
    try (var stream = WORDS.tokenStream("text", text)) {
      var term = stream.addAttribute(CharTermAttribute.class);
      for (stream.reset(); stream.incrementToken(); ) {
        terms.add(term.toString());
      }
      stream.end();
    }
    return terms;
  }
}
