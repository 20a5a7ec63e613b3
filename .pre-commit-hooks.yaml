- id: xldiff-review
  name: xldiff review
  description: Fails if a staged workbook breaks .xldiff.yaml. It needs xldiff on the PATH.
  entry: xldiff review --staged
  language: system
  files: (?i)\.(xls[xmb]?|xlt[xm]|xlam|ods)$
  pass_filenames: false
