# The csparse command. Sets man_page, unless the build cannot run the command, which writes it.

pkg_check_modules(CSPARSE_PNG REQUIRED IMPORTED_TARGET libpng>=1.6.21)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(csparse_command ${command_sources})
target_link_libraries(csparse_command PRIVATE csparse::csparse PkgConfig::CSPARSE_PNG
                      Threads::Threads m)
set_target_properties(csparse_command PROPERTIES OUTPUT_NAME csparse)

set(man_page "")
if(NOT CSPARSE_SANITIZE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set(man_page ${PROJECT_BINARY_DIR}/csparse.1)
  add_custom_command(TARGET csparse_command POST_BUILD BYPRODUCTS ${man_page} VERBATIM
                     COMMAND csparse_command --manual > ${man_page})
endif()
