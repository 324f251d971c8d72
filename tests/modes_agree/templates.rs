//! What random programs are made of. `Generator::fill` says what each `$` hole stands for, and `«a¦b»` is a or b.
//!
//! Most values are numbers, so that loops are worth specialising. Other types live in their own places, and a null or a
//! vector now and then reaches the arithmetic; the errors that follow are caught and printed, so they must agree too.
//! Nothing grows without bound: functions call only earlier ones, and stored text is cut short.

pub type Choices = &'static [&'static str];

pub const NUMBER_PLACES: Choices = &[
    "x", "x", "x", "y", "y", "n", "score", "p.a", "p.b", "q.a", "q.b", "record.a", "list[$#]", "floats[$#]", "units[1].b",
];
pub const ODD_PLACES: Choices =
    &["odd", "odd", "p.odd", "q.odd", "mixed[$#]", "table[$#]", "table[\"k{$#}\"]", "surprise"];
pub const INDEXES: Choices = &["0", "1", "2", "3", "$i % 4", "$i % 4", "$i & 3"];

pub const SIMPLE_NUMBERS: Choices =
    &["$p", "$p", "$p", "$p", "$i", "«0¦1¦2¦3¦7¦-1¦-5¦100¦0.5¦-0.25¦2.0»"];
pub const EDGE_NUMBERS: Choices = &[
    "9223372036854775807", "(1 << 63)", "9007199254740993", "4294967296", "2147483648", "-1", "-0.0", "1e300",
    "math.nan", "math.inf",
];
pub const NUMBERS: Choices = &[
    "$n",
    "($n «+¦-¦*» $n)",
    "($n «+¦-» $n)",
    "($n «+¦-¦*» $n)",
    "($n «/¦%» «2¦7¦-3¦0.5¦16¦$n»)",
    "«min¦max¦math.mod»($n, $n)",
    "«abs¦floor¦round¦ceil¦float¦int¦-¦sqrt¦sin¦math.sign»($n)",
    "«floor¦ceil¦int»(«$i¦$n» / «2¦-3¦8¦$i»)",
    "math.div(«$i¦$n», «2¦-1¦7¦$i»)",
    "«clamp($n, -2, «9¦9.5»)¦lerp($n, $n, 0.25)¦math.random_int(0, 9)»",
    "(«$i¦count¦int($n)» «&¦^¦<<¦>>¦|» $i)",
    "(if $c { $n } else { $n })",
    "(switch ($a) { case 0, \"s\" { $n } case 1.5 { 2 } default { $n } })",
    "(«$o¦null¦$n» «and $n or¦and 1 or» $n)",
    "(«p¦q¦record¦table[$#]»?.a or 0)",
    "units[$i % 3].bump($n)",
    "«Unit¦Boss»().mark($a).bump($n)",
    "[$n, $n][$i & 1]",
    "({ a: $n, b: $n }).«a¦b»",
    "«$v.x¦$v.y¦$v.dot($v)¦$v.length()»",
    "«$t.length¦$t.index_of($t)¦($t + \"ab\").code_at($i & 1)»",
    "«list.length¦table.count()¦list.index_of($n)¦list.last()¦record.get(\"«a¦c»\", 2)»",
    "list.reduce((sum, k) => sum «+¦-» k, $n)",
];
/// These call code that may wait, or that calls them in turn.
pub const OPEN_NUMBERS: Choices = &["kept[$i & 1]($n)", "$k", "$k", "$k"];

pub const SIMPLE_TEXTS: Choices = &["word", "word", "ship.name", "\"«s¦ab¦é日¦¦a long name, of more than 32 bytes»\""];
pub const TEXTS: Choices = &[
    "$t",
    "($t + «$t¦$n»)",
    "\"{«$p¦$o¦$i»}«-¦é»{$p«:.2¦:5¦»}\"",
    "$t.«upper()¦trim()¦slice($i % 5 - 2)¦slice(1, $#)¦replace(\"a\", \"é\")¦pad_left($#)¦repeat($#)»",
    "($t + \"wxyé\")[$#]",
    "«char(97 + $i % 26)¦str($a)¦type_of($a)¦$t.split(\"\").join(\"\")»",
];
pub const SIMPLE_VECTORS: Choices = &["at", "at", "ship.at", "Vec3.up", "Vec3($p, $i, 0.1)"];
pub const VECTORS: Choices =
    &["$v", "($v «+¦-¦*» $v)", "($v «*¦/» $n)", "$v.«normalized()¦cross($v)¦lerp($v, $n)»", "(-$v)"];

pub const VALUES: Choices = &[
    "«null¦true¦false¦\"s\"¦Vec2(0.5, 4)¦[1]¦abs¦1.5¦4¦Unit¦{ a: 3 }¦units[0].bump¦p¦list»",
    "$o", "$o", "$n", "$n", "$t", "$v",
];
pub const CONDITIONS: Choices = &[
    "$n «==¦!=¦<¦<=¦>¦>=» $n",
    "$n «<¦<=¦>¦>=» $n",
    "$i % 3 == 0 «and¦or» not ($n < $n)",
    "$p is «int¦float»",
    "$o is «int¦string¦Vec3¦Tagged¦Unit¦null¦function¦map»",
    "($a) «==¦!=» ($a)",
    "$t «==¦!=¦<» $t",
    "«$o¦not $o¦table.has($#)¦list.contains($n)¦$t.starts_with($t)¦list.any(k => k > $n)»",
];

pub const STATEMENTS: Choices = &[
    "$p «=¦=¦+=¦-=¦*=» $n",
    "$p «=¦=¦+=¦-=¦*=» $n",
    "$p «=¦=¦+=¦-=¦*=» $n",
    "$p «=¦=¦+=¦-=¦*=» $n",
    "$o = $a",
    "see($a)",
    "if $r { $! }",
    "if $r { $! }",
    "if $r { throw $a }",
    "«word¦ship.name» = $t.slice(-9)",
    "if word.length < 50 { word += «\"a\"¦\"é\"¦$i» }",
    "«at = $v¦ship.at = $v¦at.y += $n¦ship.at.x = $n»",
    "count «+= $i¦= $p¦= $n + $p¦^= $i»",
    "kept[«0¦1»] = «k => { $p += k; return $N }¦k => k - $N¦units[«0¦1»].bump¦abs»",
    "$p = list.«map(k => k - $N)[1]¦filter(k => k > $N).length¦copy().sort((a, b) => b - a)[0]»",
    "try { see($?) } catch e { see(e) }",
];
/// Each breaks something that the code around it may have come to rely on.
pub const UPSETS: Choices = &[
    "$p = $e",
    "$p = json.decode(\"«0.75¦6»\")",
    "«x¦y¦n¦at¦word» = «null¦Vec2(1, 2)¦true»",
    "if list.length < 40 { list.«push($n)¦insert($#, $n)» }",
    "if list.length > 4 { list.«pop()¦remove_at($#)» }",
    "list.«reverse()¦sort()»",
    "record.remove(\"a\"); record.a = $n",
    "record.remove(\"odd\")",
    "record[$i % 3] = 1",
    "table.«remove($#)¦clear()»",
    "«p¦q» = «p¦q¦record¦units[1]¦Unit()¦{ b: 1, odd: 2, a: 0.5 }¦record.copy()»",
    "list = «ints¦floats¦list.copy()¦list.slice(0, 4)»",
];
/// Calls and operators with operands that are often of the wrong kind, or at an edge.
pub const MISUSES: Choices = &[
    "($x) «+¦-¦*¦/¦%¦&¦<<¦>>¦<¦>=¦==» ($x)",
    "($x)[$x]",
    "($x).«a¦x¦length¦odd»",
    "($a)($x)",
    "«abs¦int¦float¦floor¦round¦char¦math.sign¦-¦~¦json.encode»($x)",
    "«min¦max¦math.div¦math.mod¦math.pow¦Vec2¦math.random_int»($x, $x)",
    "clamp($x, $x, $x)",
    "«$t¦list¦mixed».«slice($x)¦slice($x, $x)¦contains($x)¦index_of($x)»",
    "$t.«code_at($x)¦split($x)¦starts_with($x)»",
    "«record¦table¦($a)».«has¦get»($x)",
    "$v.«dot¦cross¦distance»($x)",
];

pub const COMPOUND_STATEMENTS: Choices = &[
    "if $c $b else $b",
    "if $c $b",
    "for $I in «range($i % 4)¦range(5, 0, -2)¦range(1, $# + 1)» {\n$l}",
    "for $I, item in list {\nif $i > 3 { break }\ny = item\n$l}",
    "for $I, letter in $t.slice(0, 3) {\nword = letter\n$l}",
    // A key that is removed and added again is visited again, perhaps without end.
    "{\nvar seen$u = 0\nfor key, value in «table¦record» {\nseen$u += 1\nif seen$u > 20 { break }\nsee([key, value])\n$s}\n}",
    "{\nvar left$u = 3\nwhile left$u > 0 {\nleft$u -= 1\n$l}\n}",
    "try $b catch e { see(e) }",
    "try $b finally $f",
    "switch ($a) {\ncase 0, 2, \"s\" $b\ndefault $b\n}",
    "switch «$i % 9¦$n¦$t» {\ncase 0, 1, 3, \"ab\" $b\ncase 4, 5, 7, \"s\", \"é日\" $b\n}",
    // Objects and closures that may never leave the function.
    "{\nvar t$u = «Unit()¦Boss()¦{ a: $n, b: $n }»\nvar alias$u = «t$u¦if $c { t$u } else { p }»\nalias$u.a += $n\n\
     $s«if $r { $o = t$u }\n¦if $r { q = t$u; q.odd = 0 }\n¦»y = t$u.a + alias$u.b\n}",
    "{\nvar pair$u = [$n, { inner: [$a] }]\n$s«if $r { $o = pair$u }\n¦»x = pair$u[0]\nodd = pair$u[1].inner[0]\n}",
    "{\nvar sum$u = $n\nvar add$u = (k, by = 2) => { sum$u += k * by; $p = sum$u }\nadd$u($n)\n$sadd$u(1, $n)\n\
     «if $r { kept[0] = k => sum$u }\n¦»x = sum$u\n}",
    "{\nfn down$u(k) {\nif k <= 0 { return $N }\nreturn down$u(k - 1) «+¦*» $N\n}\ny = down$u($#)\n}",
    "{\nvar typed$u: «int¦float¦float?» = «$p¦$i¦$n + $p»\n$styped$u += $n\nx = typed$u\n}",
];

/// Not for `finally` or a stored closure, where nothing may wait.
pub const OPEN_STATEMENTS: Choices = &[
    "if $r { «if time.frame < 4 { wait(0) }¦waittillframeend()» }",
    "if $r { x = await async $k }",
    "if $r { worker = thread $k }",
    "if $r { «worker?.stop()¦see(worker?.done)» }",
    "if $r { worker = thread (() => {\n«bell.endon(\"halt\")\n¦»try { $o = bell.waittill(\"ring\"); $p += 1 } finally $f\n})() }",
    "if $r { bell.notify(\"«ring¦ring¦halt»\", $a) }",
    "if $r and time.frame < 4 { after(0, () => $p = $N) }",
];
/// Only in a function, as the drivers must reach their ends.
pub const RETURNS: Choices = &["if $r { return $n }", "if $r { bell.endon(\"halt\") }"];
pub const JUMPS: Choices = &["if «$r¦$c» { «break¦continue» }"];

pub const LOCALS: &str = "var x = «0¦1¦0.5»\nvar y = «0.5¦n»\nvar odd = 0\nvar word = \"ab\"\nvar at = Vec3.one\n";

/// A loop that survives the errors of its turns. Starting afresh now and then keeps one nan or null from spoiling all
/// the turns after it.
pub const LARGE_DRIVER: &str = "var p = «units[0]¦units[1]¦units[2]¦record»
var q = «units[0]¦units[1]¦units[2]¦record»
var list = «ints¦floats¦[1, 2, 3, 4]»
for turn in range(«40¦70¦70¦130¦130¦260») {
try {
$s$s$s} catch e { see(e) }
if turn % 16 == 15 {
see([x, y, n, odd, word, at, score, p, q, list, x is int, y is int])
x = turn; y = 0.5; n = 2; score = 0; word = \"w\"; at = Vec3.up; ship.at = at; ship.name = word
p.a = 1; p.b = 2; q.a = 3; q.b = 0.25; record.a = 5; record.odd = 0; list[turn >> 4 & 3] = turn
}
}
print(x, y, n, odd, word, at)
";

/// Its loop is too short to need a fresh start.
pub const SMALL_DRIVER: &str = "var p = «units[0]¦units[1]¦record»
var q = «p¦units[1]¦record»
var list = «ints¦floats»
for turn in range(«24¦42») {
try {
$s$s} catch e { print(e) }
«print(x, y)\n¦¦»}
print(x, y, x is int, n, odd, word, at, p, q, list)
";
