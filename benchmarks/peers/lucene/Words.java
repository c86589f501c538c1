import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.util.CharTokenizer;
import org.tartarus.snowball.ext.EnglishStemmer;

/** Runs of letters and digits, in lower case and stemmed with Porter2, as tantivy's en_stem. */
final class Words extends Analyzer {
  @Override
  protected TokenStreamComponents createComponents(String field) {
    var source = CharTokenizer.fromTokenCharPredicate(Character::isLetterOrDigit);
    var stems = new SnowballFilter(new LowerCaseFilter(source), new EnglishStemmer());
    return new TokenStreamComponents(source, stems);
  }
}
