import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogByteSizeMergePolicy;
import org.apache.lucene.store.FSDirectory;

/**
 * A TREC text file to a stemmed positional index, on one thread.
 *
 * <p>Usage: Index FILE OUTPUT [merge]. Prints the number of documents. With "merge", the index ends
 * as one segment, which is the quickest to search.
 */
public final class Index {
  public static void main(String[] arguments) throws IOException {
    var config = new IndexWriterConfig(new Words()).setRAMBufferSizeMB(1000);
    config.setUseCompoundFile(false).setMergePolicy(new LogByteSizeMergePolicy()); // keeps the order
    var docno = new StringField("docno", "", Field.Store.YES);
    var text = new TextField("text", "", Field.Store.NO);
    var document = new Document();
    document.add(docno);
    document.add(text);

    String file = new String(Files.readAllBytes(Path.of(arguments[0])));
    try (var writer = new IndexWriter(FSDirectory.open(Path.of(arguments[1])), config)) {
      for (int start = file.indexOf("<DOCNO>"); start >= 0; ) {
        int named = file.indexOf("</DOCNO>", start), end = file.indexOf("</DOC>", named);
        docno.setStringValue(file.substring(start + "<DOCNO>".length(), named).strip());
        int from = file.indexOf("<TEXT>", named) + "<TEXT>".length();
        text.setStringValue(file.substring(from, file.lastIndexOf("</TEXT>", end)));
        writer.addDocument(document);
        start = file.indexOf("<DOCNO>", end);
      }
      if (arguments.length > 2) {
        writer.forceMerge(1);
      }
      System.out.println(writer.getDocStats().numDocs);
    }
  }
}
