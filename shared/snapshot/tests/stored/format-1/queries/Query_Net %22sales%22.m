[ Description = "a = b;" ]
let
    // one; two
    Source = Sql.Database("db;1", "x")
in
    Source
