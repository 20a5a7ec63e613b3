Web.Contents("https://example.com/?token=********")
