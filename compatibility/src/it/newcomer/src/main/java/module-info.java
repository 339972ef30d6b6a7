module org.example {
    requires io.hedgerow;
}
