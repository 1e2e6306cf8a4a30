/* PowerShell does not work under Wine 8.0. This stands in for it: it runs nothing, and prints its command line. */
#include <stdio.h>
#include <windows.h>

int main(void) { return puts(GetCommandLineA()) < 0; }
