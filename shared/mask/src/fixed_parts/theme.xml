<?xml version="1.0" encoding="UTF-8"?>
<theme xmlns="http://schemas.openxmlformats.org/drawingml/2006/main" name="Office"><themeElements>
<clrScheme name="Office">
<dk1><srgbClr val="000000"/></dk1>
<lt1><srgbClr val="FFFFFF"/></lt1>
<dk2><srgbClr val="000000"/></dk2>
<lt2><srgbClr val="FFFFFF"/></lt2>
<accent1><srgbClr val="000000"/></accent1>
<accent2><srgbClr val="000000"/></accent2>
<accent3><srgbClr val="000000"/></accent3>
<accent4><srgbClr val="000000"/></accent4>
<accent5><srgbClr val="000000"/></accent5>
<accent6><srgbClr val="000000"/></accent6>
<hlink><srgbClr val="000000"/></hlink>
<folHlink><srgbClr val="000000"/></folHlink>
</clrScheme>
<fontScheme name="Office"><majorFont><latin typeface="Calibri"/><ea typeface=""/><cs typeface=""/></majorFont><minorFont><latin typeface="Calibri"/><ea typeface=""/><cs typeface=""/></minorFont></fontScheme>
<fmtScheme name="Office">
<fillStyleLst><solidFill><schemeClr val="phClr"/></solidFill><solidFill><schemeClr val="phClr"/></solidFill><solidFill><schemeClr val="phClr"/></solidFill></fillStyleLst>
<lnStyleLst><ln><solidFill><schemeClr val="phClr"/></solidFill></ln><ln><solidFill><schemeClr val="phClr"/></solidFill></ln><ln><solidFill><schemeClr val="phClr"/></solidFill></ln></lnStyleLst>
<effectStyleLst><effectStyle><effectLst/></effectStyle><effectStyle><effectLst/></effectStyle><effectStyle><effectLst/></effectStyle></effectStyleLst>
<bgFillStyleLst><solidFill><schemeClr val="phClr"/></solidFill><solidFill><schemeClr val="phClr"/></solidFill><solidFill><schemeClr val="phClr"/></solidFill></bgFillStyleLst>
</fmtScheme>
</themeElements></theme>
