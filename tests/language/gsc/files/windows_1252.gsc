// Saved as Windows-1252 with CRLF: café.
main()
{
	s = "café €";
	println(s.size, s[3] == "é", " ", tolower("ÉA"), getsubstr(s, 3)); // expect: 61 Éaé €
}
