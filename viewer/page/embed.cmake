# Joins the files of this folder into one page, and writes it as page_template.cpp, with a gap for
# its data. The scripts share one scope, and each uses only those before it.
cmake_minimum_required(VERSION 3.25)

function(join variable)
  set(joined "")
  foreach(file IN LISTS ARGN)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} text)
    string(APPEND joined "${text}\n")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

join(page page.html)
join(style page.css graph.css)
join(script dom.js model.js arrange.js shapes.js legend.js camera.js graph.js listing.js
     selection.js search.js inspector.js roofline.js profile.js splitter.js main.js)
string(CONFIGURE "${page}" page @ONLY)

string(FIND "${page}" "</script>" gap)
string(SUBSTRING "${page}" 0 ${gap} before)
string(SUBSTRING "${page}" ${gap} -1 after)
file(WRITE page_template.cpp "#include \"viewer/page_template.hpp\"
const std::string_view weir::viewer::page_before_data = R\"page(${before})page\";
const std::string_view weir::viewer::page_after_data = R\"page(${after})page\";
")
