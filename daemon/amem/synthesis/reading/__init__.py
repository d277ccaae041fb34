"""What notes say, sentence by sentence, and where they agree or disagree."""
