"""Models and tokenizers in llama.cpp's files."""
