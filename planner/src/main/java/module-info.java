/** The capacity planner. Begin with {@link io.hedgerow.planner.Plan}. */
module io.hedgerow.planner {
    requires transitive org.jspecify;
    requires com.fasterxml.jackson.databind;
    requires org.apache.commons.csv;
    requires org.apache.commons.text;

    exports io.hedgerow.planner;
}
