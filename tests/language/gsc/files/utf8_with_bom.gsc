// warning: BOM
main() { println("é", "é".size); } // expect: é2
