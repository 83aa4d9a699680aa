random: true
