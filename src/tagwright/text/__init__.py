"""From text to words, stems and features."""
